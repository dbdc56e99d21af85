package command

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/safetext"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// Streams are a root command's input and outputs. They are looked up at each
// use, so that a program which embeds the command can set its own.
type Streams struct {
	root *cobra.Command
	mu   sync.Mutex // such a program's writers need not be safe for concurrent use
}

// NewStreams returns the streams of root.
func NewStreams(root *cobra.Command) *Streams { return &Streams{root: root} }

// In is standard input.
func (s *Streams) In() io.Reader { return s.root.InOrStdin() }

// Out is standard output.
func (s *Streams) Out() io.Writer { return s.root.OutOrStdout() }

// OutIsTerminal reports whether a person reads standard output.
func (s *Streams) OutIsTerminal() bool {
	f, ok := s.Out().(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Console is where signing asks its questions.
func (s *Streams) Console() sign.Console {
	return sign.Console{In: s.In(), Out: s.root.ErrOrStderr()}
}

// Println prints a line of the result. It may be called concurrently.
func (s *Streams) Println(words ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(s.Out(), words...)
}

// Note prints a line of progress or a warning to standard error. It may be called concurrently.
func (s *Streams) Note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprint(s.root.ErrOrStderr(), safetext.Wrap("", line))
}

// Notef is Note with a format.
func (s *Streams) Notef(format string, args ...any) { s.Note(fmt.Sprintf(format, args...)) }
