package main

import (
	"cmp"

	"troika/e2e/model"
)

// step is a model.Step as a test writes it. Say goes before a tool call, or else ends the turn.
type step struct {
	Say, Run, Read, Write, Content, Ask string
	Options                             []string
	Hang                                bool
}

// startModel serves scripts, keyed by their cues, until this program ends. It returns the address.
func startModel(scripts map[string][]step) (string, error) {
	server := model.New()
	for cue, script := range scripts {
		steps := make([]model.Step, len(script))
		for i, s := range script {
			steps[i] = s.scripted()
		}
		server.On(cue, steps...)
	}
	return server.URL, nil
}

func (s step) scripted() model.Step {
	switch {
	case s.Run != "":
		return model.Run(s.Run).Saying(s.Say)
	case s.Read != "":
		return model.Read(s.Read).Saying(s.Say)
	case s.Write != "":
		return model.Write(s.Write, s.Content).Saying(s.Say)
	case s.Ask != "":
		return model.Ask(s.Ask, s.Options...)
	case s.Hang:
		return model.Hang()
	}
	return model.Say(cmp.Or(s.Say, "Done."))
}
