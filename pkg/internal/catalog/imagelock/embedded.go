package imagelock

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/skim"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/recipes"
)

var embedded = sync.OnceValue(func() *skimmedLock {
	data, _ := fs.ReadFile(recipes.FS(), File) // it is built in, and a test reads it
	return skimLock(string(data))
})

// skimmedLock is a lock that tests have shown to be sound, so that only the
// entries that a recipe needs are parsed.
type skimmedLock struct {
	text    string
	entries map[subject][]func() (Entry, error)
}

// subject is what all the entries that can serve one key have in common: a
// chart's name and version, or the hash of a manifest.
type subject struct{ chart, version, text string }

func skimLock(text string) *skimmedLock {
	l := &skimmedLock{text, map[subject][]func() (Entry, error){}}
	for _, item := range skim.Items(text, "entries:") {
		s := subject{item.Value("chart"), item.Value("version"), item.Value("text")}
		l.entries[s] = append(l.entries[s], sync.OnceValues(func() (Entry, error) { return parseItem(item) }))
	}
	return l
}

func parseItem(item skim.Item) (Entry, error) {
	var e Entry
	node, err := item.Parse(File)
	if err != nil {
		return e, err
	}
	err = yamldoc.DecodeStrict(File, node, &e)
	return e, err
}

// partFor returns a lock that gives r the images that the whole one would.
func (l *skimmedLock) partFor(r *recipe.Recipe) (*Lock, error) {
	part := &Lock{}
	for _, s := range subjectsOf(r) {
		for _, parse := range l.entries[s] {
			e, err := parse()
			if err != nil {
				return nil, err
			}
			part.Entries = append(part.Entries, e)
		}
	}
	return part, nil
}

// subjectsOf lists, once each, those of the components that lack images.
func subjectsOf(r *recipe.Recipe) []subject {
	var subjects []subject
	add := func(s subject) {
		if !slices.Contains(subjects, s) {
			subjects = append(subjects, s)
		}
	}
	for _, c := range r.Components {
		if !lacksImages(&c) {
			continue
		}
		add(subject{chart: c.Chart, version: c.Version})
		for _, m := range slices.Concat(c.PreManifests, c.Manifests) {
			add(subject{text: hash(m.Text)})
		}
	}
	return subjects
}
