package gpureport

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
)

// The numbers of SPDM 1.1 (DMTF DSP0274), and NVIDIA's for a field of its opaque data.
const (
	spdmVersion      = 0x11
	codeGetMeasured  = 0xE0
	codeMeasurements = 0x60
	fieldDriver      = 3
)

// measurements is what we read of a request and its response.
type measurements struct {
	nonce  [32]byte
	driver string
}

// cursor reads from the front. Past the end it gives nothing, and remembers that.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// number reads one of that many bytes, the lowest first.
func (c *cursor) number(size int) (n int) {
	for _, b := range slices.Backward(c.take(size)) {
		n = n<<8 | int(b)
	}
	return n
}

var driverVersion = regexp.MustCompile(`^\d{1,4}(\.\d{1,4}){1,2}$`)

// parseMeasurements wants just one exchange, since the same key signs other messages too.
func parseMeasurements(signed []byte) (m measurements, err error) {
	c := &cursor{rest: signed}
	isRequest := bytes.Equal(c.take(2), []byte{spdmVersion, codeGetMeasured})
	c.take(2) // what was asked for
	copy(m.nonce[:], c.take(32))
	c.take(1) // the key's slot
	isResponse := bytes.Equal(c.take(2), []byte{spdmVersion, codeMeasurements})
	c.take(3)           // two parameters, and the number of measurements
	c.take(c.number(3)) // the measurements
	c.take(32)          // the GPU's own nonce
	opaque := &cursor{rest: c.take(c.number(2))}
	if !isRequest || !isResponse || c.short || len(c.rest) > 0 {
		return m, errors.New("what it signed is no report of measurements in SPDM 1.1")
	}
	for len(opaque.rest) > 0 {
		field := opaque.number(2)
		value := bytes.TrimRight(opaque.take(opaque.number(2)), "\x00")
		if field == fieldDriver && driverVersion.Match(value) {
			m.driver = string(value)
		}
	}
	return m, nil
}
