#!/bin/sh
got=$(sh slug.sh 'Hello, Three Teams!')
if [ "$got" != hello-three-teams ]; then
	echo "FAIL: got $got, want hello-three-teams"
	exit 1
fi
echo PASS
