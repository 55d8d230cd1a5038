package bot

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"troika/bridges/feishu/openapi"
	"troika/credentials"
	"troika/router/run"
)

// refreshing keeps two tasks from spending one refresh token.
var refreshing sync.Mutex

// signInSecret names the keyring entry with the user's refresh token.
func signInSecret(api *openapi.Client) string { return "feishu-user/" + api.AppID }

func (f *feishu) storedSignIn(ctx context.Context, request run.Request, api *openapi.Client) (string, error) {
	refresh, err := credentials.Source{FromKeyring: signInSecret(api)}.Read(ctx, request.Env)
	if errors.Is(err, credentials.ErrNotFound) {
		return "", fmt.Errorf("you have not let Troika send as you yet: run `troika outside setup %s`", f.Known.Name)
	}
	request.Conceal(refresh)
	return refresh, err
}

// userToken gets a fresh token for each task. Only the refresh token is stored: both might not fit a keyring entry.
func (f *feishu) userToken(ctx context.Context, request run.Request, api *openapi.Client) (string, error) {
	refreshing.Lock()
	defer refreshing.Unlock()
	refresh, err := f.storedSignIn(ctx, request, api)
	if err != nil {
		return "", err
	}
	// Cut short, this would spend the token and lose the next.
	tokens, err := api.RefreshUser(context.WithoutCancel(ctx), refresh)
	if err != nil {
		return "", err
	}
	return tokens.Access, keep(request, api, tokens)
}

func keep(request run.Request, api *openapi.Client, tokens openapi.UserTokens) error {
	request.Conceal(tokens.Access)
	request.Conceal(tokens.Refresh)
	if tokens.Refresh == "" {
		return &openapi.OAuthError{Description: "it would not last: grant the app the scope offline_access"}
	}
	return credentials.Set(signInSecret(api), tokens.Refresh)
}

// Setup lists what the two bots need, and signs the user in if messages go in their name.
func (f *feishu) Setup(ctx context.Context, request run.Request, ticket string) (run.Guide, error) {
	api, err := f.api(request)
	if err != nil {
		return run.Guide{}, err
	}
	guide := run.Guide{Steps: f.setupSteps(api.AppID)}
	if !f.asUser() {
		_, err := api.Token(ctx)
		return guide, err
	}
	if ticket == "" {
		// Without a keyring the user would sign in for nothing.
		if _, err := credentials.Names(); err != nil {
			return guide, err
		}
		begun, err := api.BeginSignIn(ctx, "im:message", "im:message.send_as_user")
		guide.Link, guide.Ticket = begun.Link, fmt.Sprint(begun.Interval, ":", begun.DeviceCode)
		return guide, err
	}
	interval, code, _ := strings.Cut(ticket, ":")
	seconds, _ := strconv.Atoi(interval) // the service refuses a ticket that is not its own
	tokens, err := api.AwaitSignIn(ctx, openapi.SignIn{DeviceCode: code, Interval: max(seconds, 0)})
	if err != nil {
		return guide, fmt.Errorf("%w; run `troika outside setup %s` again", err, f.Known.Name)
	}
	return guide, keep(request, api, tokens)
}

func (f *feishu) setupSteps(app string) []string {
	if f.asUser() {
		steps := []string{"Give the app " + app + " the user scopes im:message, im:message.send_as_user and offline_access, and publish it."}
		if f.zcode() {
			steps = append(steps, "Bind ZCode's bot to yourself with /bind, and allow it that workspace. In a private chat it asks before no tool.")
		}
		return steps
	}
	steps := []string{
		"Add the app " + app + " and the bot to the group.",
		"Give the bot's own app the scope im:message.group_at_msg.include_bot:readonly, or it hears no other bot.",
	}
	if f.zcode() {
		steps = append(steps, "In the group, @ ZCode's bot with /enable, then with /workspace to pick that folder. After five messages from bots it waits for a person to write.")
	}
	return steps
}
