// Install fetches or builds the test bed's programs that the machine lacks.
package main

import (
	"fmt"
	"os"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func main() {
	if err := testbed.Install(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
