package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
)

func (a *app) doctorCommand() *cobra.Command {
	var request router.DoctorRequest
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Look over git, the sandbox, the config and each harness",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := report(cmd.Context(), a, api.Doctor, request, a.printDiagnosis)
			if !found.OK {
				a.exit = exitFailed
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&request.Live, "live", false, "prove each route with a tiny real task, which may cost money, and each chat with a message")
	cmd.Flags().StringVar(&request.Adapter, "adapter", "", "run the live task only on the harness of this `NAME`")
	return cmd
}

func (a *app) printDiagnosis(found router.Diagnosis) {
	for _, field := range [][2]string{{"Git", found.Git}, {"Sandbox", found.Sandbox}, {"Config", found.ConfigFile}, {"Data", found.Data}} {
		a.printf("%s %s\n", a.paint(dim, fmt.Sprintf("%-8s", field[0])), plain(field[1]))
	}
	a.println("")
	for _, harness := range found.Harnesses {
		a.printHarness(harness, found.Sandbox)
	}
	for _, channel := range found.Channels {
		a.printCheck("", channel.Name+": "+channel.Detail, "", !channel.OK)
	}
	for _, notice := range found.Notices {
		a.say(yellow, notice)
	}
	for _, problem := range found.Problems {
		a.say(red, "Problem: "+problem)
	}
}

func (a *app) printHarness(h router.HarnessReport, sandbox string) {
	detail := func(s style, text string) {
		if text != "" {
			a.println(indent(a.paint(s, a.wrap(text, 4)), "    "))
		}
	}
	if h.Missing != "" {
		a.say(dim, "- "+h.Name+"  "+h.Missing)
		detail(dim, h.Install)
		return
	}
	loggedOut := h.LoggedIn != nil && !*h.LoggedIn
	about := []string{strings.TrimSpace(h.Title + " " + h.Version), "", h.Vendor, string(h.Billing)}
	if h.Title == h.Name {
		about[0] = h.Version
	}
	if loggedOut {
		about[1] = "not logged in"
	} else if h.LoggedIn != nil {
		about[1] = "logged in"
	}
	a.printCheck("", strings.TrimSpace(h.Name+"  "+joinKnown(about, ", ")), "", loggedOut)
	can := []string{"edit"}
	for _, ability := range []struct {
		has  bool
		name string
	}{
		{h.Abilities.Approvals, "ask for approval"}, {h.Abilities.Resume, "resume"}, {h.Abilities.Images, "see images"},
		{h.Abilities.Tokens, "count tokens"}, {h.Abilities.Tools, "use the toolbox"},
	} {
		if ability.has {
			can = append(can, ability.name)
		}
	}
	detail(dim, "can "+strings.Join(can, ", "))
	if h.Sandbox != sandbox {
		detail(yellow, "sandbox: "+h.Sandbox)
	}
	if loggedOut && h.Login != "" {
		detail(yellow, "log in with: "+h.Login)
	}
	if h.Untested {
		detail(yellow, "untested against the real program; `troika doctor --live` proves it")
	}
	for _, warning := range append(h.Warnings, h.Resting) {
		detail(yellow, warning)
	}
	if h.Live != nil {
		a.printCheck("    ", "live: "+h.Live.Detail, "", !h.Live.OK)
	}
}
