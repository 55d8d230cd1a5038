//go:build !darwin

package desktop

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"runtime"
	"strconv"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// trayIcon returns the icon in the tray's format. With a count, the mark gives way to it, since a badge would be too small to read.
func trayIcon(count int) []byte {
	picture := iconPNG
	if count > 0 {
		picture = countIcon(count)
	}
	if runtime.GOOS != "windows" {
		return picture
	}
	// An .ico file may hold a PNG as it is, after a header and one entry.
	header := []byte{0, 0, 1, 0, 1, 0, 128, 128, 0, 0, 1, 0, 32, 0}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(picture)))
	return append(binary.LittleEndian.AppendUint32(header, uint32(len(header)+4)), picture...)
}

func countIcon(count int) []byte {
	shape, _ := png.Decode(bytes.NewReader(iconPNG)) // it is our own file
	text := strconv.Itoa(min(count, 99))
	small := image.NewRGBA(image.Rect(0, 0, 16, 16))
	draw.Draw(small, small.Bounds(), image.NewUniform(color.RGBA{0xc2, 0x41, 0x0c, 0xff}), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: small, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(9-4*len(text), 13)}
	pen.DrawString(text)

	icon := image.NewRGBA(shape.Bounds())
	draw.NearestNeighbor.Scale(icon, icon.Bounds(), small, small.Bounds(), draw.Over, &draw.Options{DstMask: shape})
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, icon) // a buffer takes anything
	return encoded.Bytes()
}
