package diff

import (
	"bufio"
	"encoding/binary"
	"sync"
)

const (
	base85Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	// lineBytes is the most that one line of a binary patch holds. A letter at its start says how many.
	lineBytes = 52
)

// base85Pairs holds every number of two digits, which halves the divisions.
var base85Pairs = sync.OnceValue(func() *[85 * 85]uint16 {
	var pairs [85 * 85]uint16
	for i := range pairs {
		pairs[i] = uint16(base85Digits[i%85])<<8 | uint16(base85Digits[i/85])
	}
	return &pairs
})

// base85Lines writes data as the lines of git's binary patch.
type base85Lines struct {
	out           *bufio.Writer
	pending, text []byte
}

func (b *base85Lines) Write(data []byte) (int, error) {
	b.pending = append(b.pending, data...)
	return len(data), b.flush(len(b.pending) / lineBytes * lineBytes)
}

// Close writes the last line, and the empty one that ends the data.
func (b *base85Lines) Close() error {
	if err := b.flush(len(b.pending)); err != nil {
		return err
	}
	return b.out.WriteByte('\n')
}

func (b *base85Lines) flush(count int) error {
	text, pairs := b.text[:0], base85Pairs()
	for data := b.pending[:count]; len(data) > 0; {
		var line [lineBytes]byte
		size := copy(line[:], data)
		data, text = data[size:], append(text, base85Digits[9+size])
		for at := 0; at < size; at += 4 {
			word := binary.BigEndian.Uint32(line[at:])
			high, low := pairs[word/(85*85*85)], pairs[word/85%(85*85)]
			text = append(text, byte(high), byte(high>>8), byte(low), byte(low>>8), base85Digits[word%85])
		}
		text = append(text, '\n')
	}
	b.text, b.pending = text, append(b.pending[:0], b.pending[count:]...)
	_, err := b.out.Write(text)
	return err
}
