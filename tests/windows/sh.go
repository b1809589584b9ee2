// The sh.exe with which git starts hooks, merge drivers and local remotes.
// Git for Windows has bash for that, which hangs under Wine 8, so this uses the interpreter mvdan.cc/sh.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// As much of two programs as Guardian's hook needs, when no earlier hook is chained to it.
const tools = `
dirname() { echo "${1%[/\\]*}"; }
grep() { while read -r line; do [[ $line =~ $2 ]] && return; done; return 1; }
`

func open(ctx context.Context, path string, flag int, mode os.FileMode) (io.ReadWriteCloser, error) {
	if path == "/dev/null" {
		return os.OpenFile(os.DevNull, os.O_RDWR, 0)
	}
	return interp.DefaultOpenHandler()(ctx, path, flag, mode)
}

// The arguments are `FILE ARGUMENT...` or `-c SCRIPT [NAME ARGUMENT...]`.
func run(arguments []string) (err error) {
	var script []byte
	if arguments[0] == "-c" {
		script, arguments = []byte(arguments[1]), arguments[2:]
		if len(arguments) == 0 {
			arguments = []string{"sh"}
		}
	} else if script, err = os.ReadFile(arguments[0]); err != nil {
		return err
	}
	program, err := syntax.NewParser().Parse(strings.NewReader(tools+string(script)), arguments[0])
	if err != nil {
		return err
	}
	parameters := interp.Params(append([]string{"--"}, arguments[1:]...)...)
	shell, err := interp.New(parameters, interp.StdIO(os.Stdin, os.Stdout, os.Stderr), interp.OpenHandler(open))
	if err != nil {
		return err
	}
	return shell.Run(context.Background(), program)
}

func main() {
	err := run(os.Args[1:])
	if status, ok := interp.IsExitStatus(err); ok {
		os.Exit(int(status))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "sh:", err)
		os.Exit(2)
	}
}
