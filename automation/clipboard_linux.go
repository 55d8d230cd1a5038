package automation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"troika/credentials/environ"
)

const (
	// answerWithin is how long a program has to give or take the clipboard's content.
	answerWithin = 10 * time.Second
	// A window may read the text more than once for one paste. One that reads through
	// another connection cannot be told from a clipboard manager, and gets longer.
	rereadWithin, strangerGrace = 300 * time.Millisecond, 2 * time.Second
	managerHeadStart            = 100 * time.Millisecond
	// largestPiece keeps a request within X11's limit.
	largestPiece     = 200 << 10
	largestClipboard = 256 << 20
)

// notContent are the targets that describe or change a selection, or name things that die with its owner.
var notContent = []string{"TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_PROPERTY", "INSERT_SELECTION", "PIXMAP", "BITMAP", "DRAWABLE"}

// form is the clipboard's content as one target.
type form struct {
	kind xproto.Atom
	bits byte
	data []byte
}

// clipboard owns the selection over a connection of its own. X11 stores no content,
// so after putting the user's back it lives on, until something else is copied.
type clipboard struct {
	display
	window             xproto.Window
	selection, targets xproto.Atom
	// arrivals are the events of a read, and readers the windows that took content.
	arrivals chan xgb.Event
	readers  chan xproto.Window

	mu      sync.Mutex
	content map[xproto.Atom]form
	keeping bool
}

func openClipboard(env environ.Env) (*clipboard, error) {
	d, err := openDisplay(env)
	if err != nil {
		return nil, err
	}
	c := &clipboard{display: d, selection: d.atom("CLIPBOARD"), targets: d.atom("TARGETS"), arrivals: make(chan xgb.Event, 64), readers: make(chan xproto.Window, 64)}
	if c.window, err = xproto.NewWindowId(d.conn); err == nil {
		err = xproto.CreateWindowChecked(d.conn, 0, c.window, d.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
			xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check()
	}
	if err != nil {
		d.conn.Close()
		return nil, err
	}
	go c.listen()
	return c, nil
}

func (c *clipboard) listen() {
	for {
		event, failure := c.conn.WaitForEvent()
		switch event := event.(type) {
		case nil:
			if failure == nil {
				return // the connection has closed
			}
		case xproto.SelectionRequestEvent:
			c.serve(event)
		case xproto.SelectionClearEvent:
			c.mu.Lock()
			if c.keeping {
				c.conn.Close()
			}
			c.mu.Unlock()
		default:
			offer(c.arrivals, event)
		}
	}
}

func offer[T any](channel chan T, value T) {
	select {
	case channel <- value:
	default:
	}
}

func (c *clipboard) serve(request xproto.SelectionRequestEvent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, has := c.content[request.Target]
	if has {
		offer(c.readers, request.Requestor)
	} else if has = request.Target == c.targets; has {
		answer = form{xproto.AtomAtom, 32, make([]byte, 4*len(c.content)+4)}
		xgb.Put32(answer.data, uint32(c.targets))
		rest := answer.data
		for target := range c.content {
			rest = rest[4:]
			xgb.Put32(rest, uint32(target))
		}
	}
	notice := xproto.SelectionNotifyEvent{Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target}
	if has {
		notice.Property = request.Property
		xproto.ChangeProperty(c.conn, xproto.PropModeReplace, request.Requestor, request.Property, answer.kind, answer.bits, 0, nil)
		for piece := range slices.Chunk(answer.data, largestPiece) {
			xproto.ChangeProperty(c.conn, xproto.PropModeAppend, request.Requestor, request.Property, answer.kind, answer.bits, uint32(len(piece)*8/int(answer.bits)), piece)
		}
	}
	xproto.SendEvent(c.conn, false, request.Requestor, 0, string(notice.Bytes()))
}

func (c *clipboard) lend(ctx context.Context, text string, reader xproto.Window, paste func() error) error {
	saved, err := c.save()
	if err != nil {
		c.conn.Close()
		return fmt.Errorf("the clipboard could not be saved, so it was left alone (%w); copy any short text and try again", err)
	}
	defer c.restore(saved)
	lent := map[xproto.Atom]form{}
	for _, name := range []string{"UTF8_STRING", "text/plain;charset=utf-8"} {
		lent[c.atom(name)] = form{c.atom(name), 8, []byte(text)}
	}
	if err := c.own(lent, false); err != nil {
		return err
	}
	// A clipboard manager reads at once, which must not pass for the paste.
	for time.Sleep(managerHeadStart); len(c.readers) > 0; {
		<-c.readers
	}
	if err := paste(); err != nil {
		return err
	}
	// The keys are down: even when cancelled, the window must not get the user's own clipboard.
	if !c.awaitReader(reader) {
		return errors.New("the window did not take the paste; put its cursor in the message box")
	}
	return context.Cause(ctx)
}

func (c *clipboard) awaitReader(reader xproto.Window) (taken bool) {
	client := func(window xproto.Window) uint32 { return uint32(window) &^ xproto.Setup(c.conn).ResourceIdMask }
	for patience := answerWithin; ; {
		select {
		case window := <-c.readers:
			if taken, patience = true, strangerGrace; client(window) == client(reader) {
				patience = rereadWithin
			}
		case <-time.After(patience):
			return taken
		}
	}
}

func (c *clipboard) own(content map[xproto.Atom]form, keep bool) error {
	c.mu.Lock()
	c.content, c.keeping = content, keep
	c.mu.Unlock()
	return xproto.SetSelectionOwnerChecked(c.conn, c.window, c.selection, xproto.TimeCurrentTime).Check()
}

func (c *clipboard) owner() xproto.Window {
	if reply, _ := xproto.GetSelectionOwner(c.conn, c.selection).Reply(); reply != nil {
		return reply.Owner
	}
	return xproto.WindowNone
}

// restore closes the connection where there is nothing to keep, which empties a clipboard that is still ours.
func (c *clipboard) restore(saved map[xproto.Atom]form) {
	if len(saved) == 0 || c.owner() != c.window || c.own(saved, true) != nil {
		c.conn.Close()
	}
}

// save reads the clipboard in every form that its owner offers.
func (c *clipboard) save() (map[xproto.Atom]form, error) {
	if c.owner() == xproto.WindowNone {
		return nil, nil
	}
	listing, err := c.read(c.targets)
	if err != nil {
		return nil, err
	}
	targets := ids[xproto.Atom](listing.data)
	if len(targets) == 0 {
		targets = []xproto.Atom{c.atom("UTF8_STRING"), xproto.AtomString} // an old program lists nothing
	}
	for _, name := range notContent {
		unwanted := c.atom(name)
		targets = slices.DeleteFunc(targets, func(target xproto.Atom) bool { return target == unwanted })
	}
	saved, size := map[xproto.Atom]form{}, 0
	for _, target := range targets {
		content, err := c.read(target)
		if size += len(content.data); err != nil {
			return nil, err
		} else if size > largestClipboard {
			return nil, errTooMuch
		} else if content.bits != 0 {
			saved[target] = content
		}
	}
	return saved, nil
}

var errTooMuch = errors.New("it holds more than 256 MB")

// read returns the zero form for a target that the owner declines.
func (c *clipboard) read(target xproto.Atom) (form, error) {
	property := c.atom("TROIKA_CLIPBOARD")
	xproto.ConvertSelection(c.conn, c.window, c.selection, target, property, xproto.TimeCurrentTime)
	notice, err := next(c, func(event xproto.SelectionNotifyEvent) bool { return event.Target == target })
	if err != nil || notice.Property == xproto.AtomNone {
		return form{}, err
	}
	whole, err := c.take(property)
	if err != nil || whole.kind != c.atom("INCR") {
		return whole, err
	}
	// Large content comes in pieces, each once the last is taken, and ends with an empty one.
	for whole = (form{}); len(whole.data) <= largestClipboard; {
		if _, err := next(c, func(event xproto.PropertyNotifyEvent) bool { return event.State == xproto.PropertyNewValue }); err != nil {
			return form{}, err
		}
		piece, err := c.take(property)
		if err != nil || len(piece.data) == 0 {
			return whole, err
		}
		whole = form{piece.kind, piece.bits, append(whole.data, piece.data...)}
	}
	return form{}, errTooMuch
}

// take reads and deletes a property of the clipboard's own window.
func (c *clipboard) take(property xproto.Atom) (form, error) {
	reply, err := xproto.GetProperty(c.conn, true, c.window, property, xproto.GetPropertyTypeAny, 0, largestClipboard/4).Reply()
	if reply == nil {
		return form{}, err
	}
	return form{reply.Type, reply.Format, reply.Value}, nil
}

func next[Event xgb.Event](c *clipboard, wanted func(Event) bool) (none Event, err error) {
	for timeout := time.After(answerWithin); ; {
		select {
		case arrived := <-c.arrivals:
			if event, ok := arrived.(Event); ok && wanted(event) {
				return event, nil
			}
		case <-timeout:
			return none, errors.New("the program that holds it does not answer")
		}
	}
}
