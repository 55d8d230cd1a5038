// Package confinement tells the stories of a harness that stays in its tree, and of secrets that stay secret.
package confinement
