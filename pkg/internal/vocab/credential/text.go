package credential

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	urlUser = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w+]+)://([^\s/?#:"']*)(?::([^\s"']*?))?@`)
	})
	port = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+[/?,]`) })
	// bareUser is a login before a host with no scheme, as in user:password@tcp(db).
	bareUser = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s="'])[\w.$-]+:([^\s/@"']+)@(?:tcp\(|[\w.-]+(?:/|:\d{2,5}(?:/|$)))`)
	})
	// login is as curl takes one. Digits alone are a user's and a group's id.
	login = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\s(?:-u|--user)[ =]["']?[A-Za-z$][^\s:]*:([^\s"']*[^\s\d"'][^\s"']*)`)
	})
	element   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([\w.-]+)>([^<]+)</`) })
	parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[?&]([\w.-]+)=([^\s&#"']+)`) })
	// token has the forms that issuers give their tokens so that they can be found.
	token = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(` + strings.Join([]string{
			`gh[pousr]_\w{30}`, `github_pat_\w{20}`, `gl(pat|dt)-[\w-]{20}`, `dckr_pat_[\w-]{20}`,
			`nvapi-[\w-]{30}`, `hf_[A-Za-z0-9]{30}`, `sk-(proj-|ant-)[\w-]{30}`, `sk-[A-Za-z0-9]{32}`,
			`A[KS]IA[A-Z0-9]{16}\b`, `AIza[\w-]{35}`, `hvs\.[\w-]{24}`, `xox[abprs]-[\w-]{10}`, `hooks\.slack\.com/services/\w+/\w+/\w`,
			`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.`, `Bearer [\w.~+/-]{16}`, `BEGIN [A-Z ]*PRIVATE KEY`,
			`LS0tLS1CRUdJTiB(QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)`, // such a key in base64
		}, "|") + `)`)
	})
	settingKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(--[A-Za-z][\w.-]*)[ \t]+|([A-Za-z][\w.-]*)\\?["']?(?:[ \t]*:?=[ \t]*|:[ \t]+|:\\?["'])`)
	})
	settingValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\\?["']?((?:Bearer |Basic )?(?:\{\{.*?\}\}|\$\{[^}]*\}|[^\s"'\\&;,}])*)`)
	})
)

// In reports whether a text has a credential that its form gives away: a URL's
// user or token, a private key, or a token of a known issuer.
func In(text string) bool {
	const shortestToken = 16
	return strings.Contains(text, "@") && hasUser(text) ||
		strings.Contains(text, "?") && hasParameter(text) ||
		strings.Contains(text, "curl ") && slices.ContainsFunc(login().FindAllStringSubmatch(text, -1), func(m []string) bool { return Literal(m[1]) }) ||
		strings.Contains(text, "</") && slices.ContainsFunc(element().FindAllStringSubmatch(text, -1), func(m []string) bool { return Under(m[1], m[2]) }) ||
		len(text) >= shortestToken && token().MatchString(text)
}

func hasUser(text string) bool {
	for _, m := range urlUser().FindAllStringSubmatch(text, -1) {
		scheme, user, password := m[1], m[2], m[3]
		switch {
		case port().MatchString(password): // the @ is in the path, before a digest or a version
		case password != "":
			if Literal(password) {
				return true
			}
		case slices.Contains([]string{"abfs", "abfss", "wasb", "wasbs"}, scheme): // the user is a container's name
		case Literal(user) && !strings.Contains(scheme, "ssh"): // SSH takes a key, and git@ is none
			return true
		}
	}
	return slices.ContainsFunc(bareUser().FindAllStringSubmatch(text, -1), func(m []string) bool {
		return Literal(m[1]) && !strings.Contains(m[0], "@sha256:")
	})
}

func hasParameter(text string) bool {
	return slices.ContainsFunc(parameter().FindAllStringSubmatch(text, -1), func(m []string) bool {
		name, value := strings.ToLower(m[1]), m[2]
		signs := name == "key" || name == "sig" || name == "auth" || name == "jwt" || strings.HasSuffix(name, "signature")
		return signs && Literal(value) || Under(m[1], value)
	})
}

// Settings returns the keys under which a text sets a credential, as a script,
// a command line or a configuration file would: KEY=VALUE, KEY: VALUE or --KEY VALUE.
func Settings(text string) []string {
	if !strings.ContainsAny(text, "=: ") {
		return nil
	}
	var keys []string
	for _, at := range settingKey().FindAllStringSubmatchIndex(text, -1) {
		key := text[max(at[2], at[4]):max(at[3], at[5])] // one of the two groups is at -1
		const longest = 1000                             // keeps the time linear
		rest := text[at[1]:min(at[1]+longest, len(text))]
		value := settingValue().FindStringSubmatch(rest)[1]
		if !strings.HasPrefix(value, "--") && !strings.HasPrefix(value, "$(") && Under(key, value) {
			keys = append(keys, strings.TrimLeft(key, "-"))
		}
	}
	return keys
}
