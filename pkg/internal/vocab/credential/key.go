// Package credential tells what looks like a credential, by its key or by its form.
package credential

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// endings are how the key of a credential ends, in lower case and without
// separators. Only the end counts, so tokenTTL and secretName are none.
var endings = strings.Fields(`password passwd passphrase secret token credential creds authorization
	apikey accesskey secretkey privatekey licensekey licencekey accountkey signingkey encryptionkey masterkey authkey sharedkey
	clientkey tlskey sshkey appkey adminkey routingkey servicekey integrationkey sessionkey hmackey fernetkey secretkeybase
	dockerconfigjson dockercfg htpasswd secretid`)

// lastWords count only as a word of their own: bypass is no password.
var lastWords = strings.Fields(`pass pwd pw pat psk auth`)

// forms may follow either, as in passwordBase64.
var forms = strings.Fields(`value values data string base64 b64 json hash plain text plaintext content contents override`)

// referring are the words of a key whose value names a Secret or a key in one, as in existingSecret.
var referring = strings.Fields(`existing pull tls cert certs certificate ca ref from name external`)

// counting are the words of a key about a language model's tokens.
var counting = strings.Fields(`max min num per batched total input output prompt eos bos pad unk stop special`)

var keyWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]*[a-z]+(64)?|B64|[A-Z]+(64)?`) })

func wordsOf(key string) []string {
	words := keyWord().FindAllString(key, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	for len(words) > 1 && slices.Contains(forms, words[len(words)-1]) && words[len(words)-2] != "config" {
		words = words[:len(words)-1]
	}
	return words
}

// Under reports whether a value is a credential for the key that it has.
func Under(key, value string) bool {
	words := wordsOf(key)
	if len(words) == 0 || words[0] == "checksum" { // charts annotate pods with checksum/secret
		return false
	}
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	joined, last := strings.Join(words, ""), words[len(words)-1]
	ends := func(ending string) bool {
		return strings.HasSuffix(joined, ending) || strings.HasSuffix(joined, ending+"s")
	}
	switch {
	case !slices.ContainsFunc(endings, ends) && !slices.Contains(lastWords, last), !Literal(value):
		return false
	case ends("secret") || ends("secretkey"):
		return !isReference(value) && (!has(referring) || !isName(value))
	case ends("token"):
		return !isReference(value) && !has(counting) && (last != "tokens" || !isNumber(value))
	case last == "auth" || last == "authorization":
		// A short word is a mode, such as basic or Webhook.
		return !isReference(value) && (len(value) > 16 || strings.ContainsAny(value, ": ="))
	}
	return !isReference(value) && (last != "pass" || !strings.Contains(value, "://")) // proxy_pass
}

// A variable is filled in by Kubernetes, a shell or Helm. $uperman is none.
var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\([\w.-]+\)|\$\{[\w.:]+\}|^\$[A-Z_][A-Z_]+\d?$|\$__(env|file)\{[^}]*\}|\{\{.*?\}\}|^<[A-Za-z _-]+>$`)
})

// Literal reports whether a value could be a secret itself: it is not empty, a switch or filled in later.
func Literal(value string) bool {
	value = strings.TrimSpace(value)
	for _, scheme := range []string{"Bearer ", "Basic "} {
		value = strings.TrimPrefix(value, scheme)
	}
	value = variable().ReplaceAllStringFunc(value, func(found string) string {
		if hasOwnText(found) {
			return found
		}
		return ""
	})
	switch strings.ToLower(strings.Trim(value, " -_:/.,\"'\n")) {
	case "", "true", "false", "yes", "no", "on", "off", "null", "~", "none", "enabled", "disabled", "required", "optional", "auto", "0", "1", "[]", "{}":
		return false
	}
	return true
}

var ownText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^\{\{-?|\b(default|b64enc|quote|print|cat|list)|:=|\bprintf\s+"[^"]*"(\s+[.$][\w.]*)*)\s*"[^"]+"|\bprintf\s+"[^"%]+"`)
})

// hasOwnText is true of a template's action such as {{ "hunter2" | b64enc }}.
func hasOwnText(action string) bool { return ownText().MatchString(action) }

var (
	objectName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`) })
	reference  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(/(var|etc|run|mnt|opt|home|root|tmp|vault|secrets?)/[\w./-]+|(vault:|ref\+\w+://|arn:aws:|os\.environ/)\S+)$`)
	})
)

func isName(value string) bool { return objectName().MatchString(value) }

// isReference is true of a file's path, a secret store's address and a time to live.
func isReference(value string) bool {
	_, err := time.ParseDuration(value)
	return err == nil || reference().MatchString(value)
}

func isNumber(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return err == nil
}
