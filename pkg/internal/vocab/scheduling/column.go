package scheduling

import (
	"fmt"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// Column returns one field of each item of an object's list, in order.
func Column(o snapshot.Object, list, field string) []string {
	var values []string
	for i := 0; ; i++ {
		value, ok := o.Fields[fmt.Sprintf("%s.%d.%s", list, i, field)]
		if !ok {
			return values
		}
		values = append(values, value)
	}
}
