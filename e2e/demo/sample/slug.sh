#!/bin/sh
# Prints a title as the last part of a URL.
printf '%s\n' "$1" | tr ' ' '-'
