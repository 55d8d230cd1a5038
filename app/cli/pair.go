package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/bridges/chat"
)

const (
	awakeNotice  = "Troika answers from this computer, so it must be awake and online."
	oneBotNotice = "A WeChat account binds one bot only. Pairing disconnects any other, such as ZCode's."
)

// pairOptions are the flags of `troika pair`.
type pairOptions struct {
	chat.PairRequest
	secretOnStdin, wait bool
}

func (a *app) pairCommand() *cobra.Command {
	var options pairOptions
	cmd := &cobra.Command{
		Use:   "pair [feishu|wechat]",
		Short: "Bring approvals and reviews to your phone; alone, show how the chats stand",
		Example: "  troika pair feishu\n" +
			"  troika pair feishu --app-id cli_a1b2 --owner ou_c3d4 --json < secret.txt\n" +
			"  troika pair wechat --json; troika pair wechat --wait --json",
		Args: cobra.MaximumNArgs(1), ValidArgs: []string{"feishu", "wechat"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				_, err := report(cmd.Context(), a, api.Chats, chat.ChatsRequest{}, a.printChats)
				return err
			}
			options.Channel = args[0]
			return a.pair(cmd.Context(), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.AppID, "app-id", "", "use the Feishu app with this `ID`; its secret is read from standard input")
	flags.BoolVar(&options.secretOnStdin, "token-stdin", false, "use the WeChat bot whose token is on standard input")
	flags.StringVar(&options.Owner, "owner", "", "the `ID` of the one person to hear; without it, whoever sends the bot a code")
	flags.StringVar(&options.BaseURL, "base-url", "", "the service's root `URL`, such as https://open.larksuite.com for Lark")
	flags.StringVar(&options.Code, "code", "", "give the pairing under way the `DIGITS` that the phone shows")
	flags.BoolVar(&options.wait, "wait", false, "wait for the pairing under way, until it is over or needs a code")
	return cmd
}

func (a *app) unpairCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unpair feishu|wechat", Short: "Disconnect a chat, and delete its secret and outbox",
		Args: cobra.ExactArgs(1), ValidArgs: []string{"feishu", "wechat"},
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := report(cmd.Context(), a, api.Unpair, chat.UnpairRequest{Channel: args[0]}, a.printChats)
			return err
		},
	}
}

func (a *app) pair(ctx context.Context, options pairOptions) (err error) {
	request, fresh := options.PairRequest, !options.wait && options.Code == ""
	switch {
	case request.Channel == "feishu" && options.secretOnStdin && request.AppID == "":
		return usageError("a Feishu app needs its id too; give it with --app-id")
	case request.Channel == "wechat" && request.AppID != "":
		return usageError("a WeChat bot has no app id; give its token with --token-stdin, or leave both out to scan a code")
	case options.secretOnStdin || request.AppID != "":
		if request.Secret, err = a.readSecret("the secret"); err != nil {
			return err
		} else if request.Secret == "" {
			return usageError("the secret is empty; paste it, or leave out --app-id and --token-stdin to scan a code")
		}
	case request.Channel == "wechat" && fresh && a.interactive():
		if !a.confirm(ctx, oneBotNotice+" Go on?") {
			a.exit = exitFailed
			return nil
		}
	case request.Channel == "wechat" && fresh:
		fmt.Fprintln(os.Stderr, oneBotNotice)
	}
	var chats chat.Chats
	if options.wait && request.Code == "" {
		chats, err = api.Call(ctx, a.client, api.Chats, chat.ChatsRequest{})
	} else {
		chats, err = api.Call(ctx, a.client, api.Pair, request)
	}
	if err != nil {
		return err
	}
	following, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if err = a.followPairing(following, chats, options); following.Err() != nil {
		_, err = api.Call(ctx, a.client, api.Pair, chat.PairRequest{Channel: request.Channel, Cancel: true})
		a.exit = exitFailed
	}
	return err
}

// followPairing shows each step. With --json it returns at the first that needs a person, and the engine goes on.
func (a *app) followPairing(ctx context.Context, chats chat.Chats, options pairOptions) (err error) {
	for shown := ""; err == nil; {
		status := chats.Of(options.Channel)
		pairing := status.Pairing
		switch {
		case pairing == nil:
			return usageError("no pairing is under way; start one with `troika pair %s`", options.Channel)
		case pairing.Step == chat.StepFailed:
			return errors.New(pairing.Error)
		case pairing.Step == chat.StepPaired:
			emit(a, status, func(chat.Status) { a.println("Paired. Send the bot a task, or \"help\". " + awakeNotice) })
			return nil
		case pairing.Step == chat.StepCode && a.interactive():
			code, ok := a.ask(ctx, "The digits that the phone shows:")
			if !ok {
				return errors.New("no code was given")
			} else if code != "" {
				chats, err = api.Call(ctx, a.client, api.Pair, chat.PairRequest{Channel: options.Channel, Code: code})
			}
			continue
		case pairing.Step == chat.StepCode, a.json && !options.wait:
			emit(a, status, func(chat.Status) {
				a.printf("Give the digits that the phone shows with `troika pair %s --code DIGITS`.\n", options.Channel)
			})
			a.exit = exitNeedsMe
			return nil
		}
		if step := string(pairing.Step) + pairing.URL; step != shown && !a.json {
			shown = step
			a.printPairingStep(*pairing)
		}
		chats, err = api.Call(ctx, a.client, api.Chats, chat.ChatsRequest{After: chats.Version})
	}
	return err
}

func (a *app) printPairingStep(pairing chat.Pairing) {
	switch pairing.Step {
	case chat.StepScan:
		a.printQR(pairing.QR)
		a.printf("Scan this with the app on your phone, or open:\n%s\n", plain(pairing.URL))
	case chat.StepConfirm:
		a.println("Scanned. Confirm it on the phone.")
	case chat.StepGreet:
		a.println("From your own account, send the bot this message: " + a.paint(bold, pairing.Greeting))
	}
}

// printQR draws two rows to a line. With colour it is black on white whatever the
// terminal's theme; without, the light modules are drawn, which suits a dark one.
func (c *console) printQR(rows []string) {
	const margin = 2
	light := func(x, y int) int {
		if y < 0 || y >= len(rows) || x < 0 || x >= len(rows) || rows[y][x] == '0' {
			return 1
		}
		return 0
	}
	for y := -margin; y < len(rows)+margin; y += 2 {
		var line strings.Builder
		for x := -margin; x < len(rows)+margin; x++ {
			line.WriteRune([]rune(" ▄▀█")[2*light(x, y)+light(x, y+1)])
		}
		c.println(c.paint("97;40", line.String()))
	}
}

func (a *app) printChats(chats chat.Chats) {
	var rows [][]cell
	for _, status := range chats.Chats {
		state := cell{string(status.State), map[chat.Link]style{chat.Connected: green, chat.Failing: red, chat.Unpaired: dim}[status.State]}
		detail := cell{status.Owner, dim}
		switch {
		case status.Problem != "":
			detail = cell{status.Problem, red}
		case status.Held:
			detail = cell{fmt.Sprintf("%d held until you write to the bot", status.Undelivered), yellow}
		case status.Failure != "":
			detail = cell{"a delivery failed: " + status.Failure, red}
		}
		rows = append(rows, []cell{{text: status.Channel}, state, detail})
	}
	a.printTable([]string{"CHAT", "STATE", "DETAIL"}, rows)
}
