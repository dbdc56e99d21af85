package nccl

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// nccl-tests prints a row in pieces: what is measured, then four figures at a
// time. Whatever else writes to the same output can land between two pieces.
const pieceFields = 4

// Every format has size, count, type, time and algbw before its first busbw.
const earliestBusbw = 5

var (
	// rowStart is a size, a count, a data type and an operation, behind any prefix.
	rowStart = regexp.MustCompile(`(\d+)\s+(\d+)\s+((?:u?int|b?float|half|double|char|f\d)\w*)\s+(sum|prod|max|min|avg|mulsum|none)?`)
	// Launchers tag each piece, not only each line: [0], [1,0]<stdout>:, [rank0]:.
	launcherTag = regexp.MustCompile(`\[[^\]]*\](<std(out|err)>)?:?`)
	// lastFigure ends a piece, and may have a host's name right behind it. No count but 0 starts with a 0.
	lastFigure = regexp.MustCompile(`^(-1|N/A|\de[-+]\d\d|0|[1-9]\d*)`)
)

// A tableReader reads the rows below one header.
type tableReader struct {
	// busbw holds the two columns of that name. The count of wrong values follows each.
	busbw []int
	// root is the column of that name, or -1.
	root int
	// open has the fields of a row whose rest is still to come, and prefix what stood before them.
	open   []string
	prefix string
}

// newTableReader returns nil unless the names are those of a header.
func newTableReader(names []string) *tableReader {
	t := &tableReader{root: slices.Index(names, "root")}
	for i, name := range names {
		if name == "busbw" {
			t.busbw = append(t.busbw, i)
		}
	}
	if len(t.busbw) != 2 || t.busbw[0] < earliestBusbw {
		return nil
	}
	return t
}

// begin opens the row that a line starts, if any, and returns the rest of the line.
func (t *tableReader) begin(line string) (rest string, ok bool) {
	at := rowStart.FindStringIndex(line)
	if at == nil {
		return "", false
	}
	t.prefix, t.open = strings.TrimSpace(line[:at[0]]), strings.Fields(line[at[0]:at[1]])
	rest = line[at[1]:]
	if strings.HasSuffix(t.prefix, ":") { // srun's "0:" can run into the figure before it
		rest = strings.ReplaceAll(rest, t.prefix, " ")
	}
	return rest, true
}

func untagged(text string) []string { return strings.Fields(launcherTag.ReplaceAllString(text, " ")) }

// resume adds a line to the open row if it has whole pieces, behind a prefix as long as the row's.
func (t *tableReader) resume(line string) {
	words, skip := untagged(line), len(untagged(t.prefix))
	if len(words) <= skip {
		return
	}
	longer := t.extended(words[skip:])
	if t.endsPiece(len(longer)) {
		t.open = longer
	}
}

// extended is the open row with the figures that words start with.
func (t *tableReader) extended(words []string) []string {
	fields := slices.Clone(t.open)
	for _, word := range words {
		_, err := strconv.ParseFloat(word, 64)
		if err == nil || word == "N/A" {
			fields = append(fields, word)
			continue
		}
		last := lastFigure.FindString(word)
		if last != "" && t.endsPiece(len(fields)+1) {
			fields = append(fields, last)
		}
		break
	}
	return fields
}

func (t *tableReader) endsPiece(fields int) bool {
	first := t.busbw[0] - 2 // the time and algbw come before it
	return fields >= first && (fields-first)%pieceFields == 0
}

// read takes in a line. It returns the size of a row that it begins, and the fields of one that it completes.
func (t *tableReader) read(line string) (begun int64, whole []string) {
	rest, begins := t.begin(line)
	switch {
	case begins:
		begun, _ = strconv.ParseInt(t.open[0], 10, 64) // too many digits give the largest size
		t.open = t.extended(untagged(rest))
	case t.open != nil:
		t.resume(line)
	}
	switch {
	case len(t.open) > t.busbw[1]+1:
		whole, t.open = t.open, nil
	case !t.endsPiece(len(t.open)):
		t.open = nil // it may have been cut within a figure
	}
	return begun, whole
}

// A row is the measurement of one size, out of place and in place.
type row struct {
	bytes               int64
	dataType, operation string
	outOfPlace, inPlace float64
	unchecked, wrong    bool
}

func (t *tableReader) row(fields []string) (row, bool) {
	size, err := strconv.ParseInt(fields[0], 10, 64)
	measured := row{bytes: size, dataType: fields[2], operation: fields[3]}
	for half, busbw := range []*float64{&measured.outOfPlace, &measured.inPlace} {
		column := t.busbw[half]
		value, ok := figure(fields[column])
		wrong, checked := figure(fields[column+1])
		if !ok || !checked && fields[column+1] != "N/A" {
			return row{}, false
		}
		*busbw = value
		// Before 2022 this column held the largest rounding error, which is far below 1.
		measured.wrong = measured.wrong || wrong >= 1
		measured.unchecked = measured.unchecked || !checked
	}
	return measured, err == nil
}

// ofAnotherCollective is for logs from before 2025, which do not name theirs. Others print
// the same table, but reduce nothing, have a root, or count only one rank's share of the size.
func (t *tableReader) ofAnotherCollective(fields []string) bool {
	const widestType = 8
	size, _ := figure(fields[0])
	count, _ := figure(fields[1])
	hasRoot := t.root >= 0 && t.root < len(fields) && fields[t.root] != "-1"
	return fields[3] == "none" || hasRoot || size > widestType*count
}

func figure(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}
