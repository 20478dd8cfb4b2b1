package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reldex/reldex/cmd/reldex/internal/term"
	"github.com/reldex/reldex/index"
)

// startedAnnotation marks a command whose line cobra has accepted. Any error
// before that is wrong usage.
const startedAnnotation = "started"

// app is what the commands share.
type app struct {
	dir, configFile string
	wait            time.Duration
	config          config
	arch            string // the command's --arch, if it has one
	writing         bool   // the command changes the index

	stdin    io.Reader
	stdout   io.Writer     // for bytes that are no text
	out, log *term.Printer // results, and all else
}

func (a *app) start(cmd *cobra.Command) (err error) {
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[startedAnnotation] = "yes"
	a.stdin, a.stdout = cmd.InOrStdin(), cmd.OutOrStdout()
	a.out, a.log = term.NewPrinter(a.stdout), term.NewPrinter(cmd.ErrOrStderr())
	if a.config, err = readConfig(a.configFile); err != nil {
		return err
	}
	if flag := cmd.Flags().Lookup("arch"); flag != nil {
		a.arch = flag.Value.String()
	}
	a.dir = cmp.Or(a.dir, os.Getenv("RELDEX_INDEX"), a.config.Index)
	if a.dir == "" {
		a.dir, err = defaultIndex()
	}
	return err
}

// running adapts a command's work to cobra, and flushes what it printed.
func (a *app) running(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := work(cmd, args)
		if flushed := a.out.Flush(); flushed != nil {
			err = flushed
		}
		_ = a.log.Flush() // a closed stderr is no reason to fail
		return err
	}
}

// reading adapts a query. The process ends with it, which closes the index
// sooner than unmapping its files one by one would.
func (a *app) reading(ask func(ctx context.Context, ix *index.Index, args []string) error) func(*cobra.Command, []string) error {
	return a.running(func(cmd *cobra.Command, args []string) error {
		setHeapGrowth(shortQueryGrowth)
		ix, err := index.Open(a.dir)
		if err != nil {
			return err
		}
		return ask(cmd.Context(), ix, args)
	})
}

// write runs work with the index locked for writing, until Ctrl-C.
func (a *app) write(cmd *cobra.Command, mustExist bool, work func(context.Context, *index.Writer) error) error {
	a.writing = true
	ctx, stop := interruptible(cmd)
	defer stop()
	w, err := index.OpenWriter(ctx, a.dir, index.WriterOptions{Wait: cmp.Or(a.wait, -1), MustExist: mustExist})
	if err != nil {
		return err
	}
	err = work(ctx, w)
	return cmp.Or(err, w.Close())
}

func (a *app) addWaitFlag(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&a.wait, "wait", 10*time.Second, "how long to wait for another writer")
}

// show writes an answer as JSON, or else lets text write it.
func show[T any](a *app, output *format, answer T, text func(T)) error {
	if output.value != "json" {
		text(answer)
		return nil
	}
	return a.out.JSON(answer)
}

// userText reads text as UTF-8, whatever byte-order mark it was saved with.
func userText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}
