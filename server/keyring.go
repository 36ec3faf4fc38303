package server

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/storage"
)

const (
	maxKeys = 10_000
	// secretPrefix lets a scanner recognise a key that has leaked.
	secretPrefix = "basin_"
	keyIDLength  = 8
)

// secretHash is all that is kept of a secret. Secrets are random, so a fast hash is enough, and the time that a
// lookup takes reveals nothing of them.
type secretHash [sha256.Size]byte

func hashOf(secret string) secretHash { return sha256.Sum256([]byte(secret)) }

type keySet map[secretHash]api.Key

// keyring holds the admin key and the keys that have been made.
type keyring struct {
	store    *storage.Store
	admin    secretHash
	changing sync.Mutex
	made     atomic.Pointer[keySet] // replaced, never changed
}

func openKeyring(store *storage.Store, adminKey string) (*keyring, error) {
	ring, made := &keyring{store: store, admin: hashOf(adminKey)}, keySet{}
	ring.made.Store(&made)
	if stored := store.Keys(); len(stored) > 0 {
		if _, err := memory.Decode(stored, &made); err != nil {
			return nil, err
		}
	}
	return ring, nil
}

func lapsed(key api.Key) bool { return !key.ExpiresAt.IsZero() && time.Now().After(key.ExpiresAt) }

func (r *keyring) find(secret string) (api.Key, bool) {
	hash := hashOf(secret)
	if hash == r.admin {
		return api.Key{Role: api.RoleAdmin}, true
	}
	key, ok := (*r.made.Load())[hash]
	return key, ok && !lapsed(key)
}

func (r *keyring) list() []api.Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Values(*r.made.Load())), lapsed)
	slices.SortFunc(keys, func(a, b api.Key) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return keys
}

// change stores the keys as edit leaves them, without those that have lapsed.
func (r *keyring) change(edit func(keySet) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	keys := maps.Clone(*r.made.Load())
	maps.DeleteFunc(keys, func(_ secretHash, key api.Key) bool { return lapsed(key) })
	if err := edit(keys); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := memory.Encode(&encoded, keys); err != nil {
		return err
	}
	if err := r.store.SetKeys(encoded.Bytes()); err != nil {
		return err
	}
	r.made.Store(&keys)
	return nil
}

// add makes a key, and returns it with its secret.
func (r *keyring) add(request api.KeyRequest) (api.Key, error) {
	key := api.Key{ID: strings.ToLower(rand.Text()[:keyIDLength]), Name: request.Name, Role: request.Role, Prefix: request.Prefix, CreatedAt: time.Now().UTC()}
	if request.ExpiresIn > 0 {
		key.ExpiresAt = key.CreatedAt.Add(time.Duration(request.ExpiresIn) * time.Second)
	}
	secret := secretPrefix + rand.Text()
	err := r.change(func(keys keySet) error {
		if len(keys) >= maxKeys {
			return api.Errorf(api.CodeConflict, "the server holds its limit of %d keys; revoke one first", maxKeys)
		}
		keys[hashOf(secret)] = key
		return nil
	})
	key.Key = secret
	return key, err
}

func (r *keyring) revoke(id string) error {
	return r.change(func(keys keySet) error {
		for hash, key := range keys {
			if key.ID == id {
				delete(keys, hash)
				return nil
			}
		}
		return api.Errorf(api.CodeNotFound, "there is no key with the id %.40q; GET /v1/keys lists them", id)
	})
}
