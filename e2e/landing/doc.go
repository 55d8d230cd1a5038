// Package landing holds the stories of landing, undoing and recovering, told through the real program.
package landing
