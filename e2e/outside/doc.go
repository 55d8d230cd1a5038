// Package outside holds the stories of programs that have only a bot or a window.
package outside
