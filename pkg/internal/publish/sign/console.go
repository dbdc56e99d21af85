package sign

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Console is how signing reaches the user. Nothing is asked unless In is a
// terminal.
type Console struct {
	In  io.Reader
	Out io.Writer
	// PasswordSource, if it is set, answers in place of the variable and the user.
	PasswordSource func() ([]byte, error)
}

func (c Console) terminal() (fd int, ok bool) {
	f, ok := c.In.(*os.File)
	if !ok {
		return 0, false
	}
	fd = int(f.Fd())
	return fd, term.IsTerminal(fd)
}

// Interactive reports whether there is a person to ask.
func (c Console) Interactive() bool {
	_, ok := c.terminal()
	return ok
}

// Password returns COSIGN_PASSWORD if it is set, else what the user types,
// else the empty password.
func (c Console) Password(prompt string) ([]byte, error) {
	if c.PasswordSource != nil {
		return c.PasswordSource()
	}
	password, set := os.LookupEnv("COSIGN_PASSWORD")
	if set {
		return []byte(password), nil
	}
	fd, ok := c.terminal()
	if !ok {
		return nil, nil
	}
	fmt.Fprint(c.Out, prompt)
	defer fmt.Fprintln(c.Out)
	return term.ReadPassword(fd)
}

// Confirm asks a question. Only yes is consent.
func (c Console) Confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprint(c.Out, question, " [y/N] ")
	answer, err := interruptible(ctx, func() (string, error) {
		line, _ := bufio.NewReader(c.In).ReadString('\n') // the end of input is a no
		return strings.ToLower(strings.TrimSpace(line)), nil
	})
	return answer == "y" || answer == "yes", err
}

// interruptible lets Ctrl-C end a call that takes no context.
func interruptible[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}
