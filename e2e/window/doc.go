// Package window drives the real desktop program on a virtual screen. It needs a built frontend.
package window
