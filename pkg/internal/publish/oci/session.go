package oci

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// A session is one login's way into a repository. It signs in when first used.
type session struct {
	login  login
	signIn func() (*http.Client, error)
}

// addSessions lists the ways in, in the order to try them. Reading ends with no
// login at all, so that one which has expired hides nothing that is public.
func (r *Repository) addSessions(ctx context.Context, base http.RoundTripper) error {
	var logins []login
	if r.access != PullAnonymously {
		logins, r.unreadable = findLogins(r.name)
	}
	if r.access == Push && len(logins) == 0 && r.unreadable != nil {
		return r.unreadable
	}
	if r.access != Push || len(logins) == 0 {
		logins = append(logins, login{})
	}
	scope := transport.PullScope
	if r.access == Push {
		scope = transport.PushScope
	}
	for _, l := range logins {
		r.sessions = append(r.sessions, &session{login: l, signIn: sync.OnceValues(func() (*http.Client, error) {
			t, err := transport.NewWithContext(ctx, r.name.Registry, l.authenticator(), base, []string{r.name.Scope(scope)})
			if err != nil {
				return nil, r.explain(err, l)
			}
			return &http.Client{Transport: t, CheckRedirect: checkRedirect}, nil
		})})
	}
	return nil
}

// withSession calls try with each session in turn, until the registry does not
// turn it away. Once one is known to be accepted, no other is tried.
func (r *Repository) withSession(try func(*session) error) error {
	accepted := r.accepted.Load()
	if accepted != nil {
		return try(accepted)
	}
	var firstDenial error
	for _, s := range r.sessions {
		err := try(s)
		cause := CauseOf(err)
		if cause == NotFound && firstDenial != nil { // as some registries answer strangers
			return failure(NotFound, "%v; or it is private, and %v", err, firstDenial)
		}
		if cause != Unauthorized && cause != Forbidden {
			return err
		}
		if s.login.anonymous() {
			err = cmp.Or(r.unreadable, err)
		}
		firstDenial = cmp.Or(firstDenial, err)
	}
	return firstDenial
}
