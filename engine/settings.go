package engine

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// DefaultSleep is the schedule of a memory that names none: nightly.
const DefaultSleep = "0 3 * * *"

var commonSettings = []string{"kind", "fields", "sleep"}

// plan checks settings, all but the spelling of the schedule, and fills in their defaults.
func (e *Engine) plan(settings api.Settings) (memory.Kind, memory.Plan, error) {
	at := slices.IndexFunc(e.kinds, func(k memory.Kind) bool { return k.Name == settings.Kind })
	if at < 0 {
		var names []string
		for _, k := range e.kinds {
			names = append(names, string(k.Name))
		}
		return memory.Kind{}, memory.Plan{}, api.Errorf(api.CodeBadSettings, `"kind" must be one of %s`, strings.Join(names, ", ")).In("kind")
	}
	kind := e.kinds[at]
	taken := slices.Concat(commonSettings, kind.Settings)
	for _, name := range slices.Sorted(maps.Keys(byName(settings))) {
		if !slices.Contains(taken, name) {
			return kind, memory.Plan{}, api.Errorf(api.CodeBadSettings, "a %s memory has no setting %q; it takes %s", kind.Name, name, strings.Join(taken, ", ")).In(name)
		}
	}
	if err := checkFields(settings.Fields); err != nil {
		return kind, memory.Plan{}, err
	}
	settings.Sleep = cmp.Or(settings.Sleep, DefaultSleep)
	plan, err := kind.Plan(settings)
	return kind, plan, err
}

// byName returns the settings that are set, as JSON.
func byName(settings api.Settings) (values map[string]jsontext.Value) {
	// Settings come from JSON, so they go back to it.
	data, _ := json.Marshal(settings, json.Deterministic(true))
	_ = json.Unmarshal(data, &values)
	return values
}

func checkFields(fields map[string]api.FieldType) error {
	if len(fields) > row.MaxFields {
		return api.Errorf(api.CodeBadSettings, "at most %d fields can be declared", row.MaxFields).In("fields")
	}
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		key := row.Fold(name)
		switch other, taken := spellings[key]; {
		case key == "" || len(name) > row.MaxNameBytes:
			return api.Errorf(api.CodeBadSettings, "a declared field needs a name of 1 to %d bytes", row.MaxNameBytes).In("fields")
		case taken:
			return api.Errorf(api.CodeBadSettings, "%q and %q are the same field, since names match whatever their case; declare it once", other, name).In(name)
		case !fields[name].Valid():
			return api.Errorf(api.CodeBadSettings, "field %q cannot be %.40q; the types are number, category, code, text, tags, bits, vector and ignore", name, fields[name]).In(name)
		}
		spellings[key] = name
	}
	return nil
}

// checkSame returns a conflict unless the memory has each of the settings that were sent.
func checkSame(name string, sent, has api.Settings) error {
	sent.Fields = withFields(has.Fields, sent.Fields)
	wanted, current := byName(sent), byName(has)
	for _, setting := range slices.Concat([]string{"kind"}, slices.Sorted(maps.Keys(wanted))) {
		if !bytes.Equal(wanted[setting], current[setting]) {
			return api.Errorf(api.CodeConflict, "memory %q exists with another %q; change it with PATCH, delete it, or choose another name", name, setting).In(setting)
		}
	}
	return nil
}

// withFields returns the declarations with the changes made, under the names' first spellings.
func withFields(fields, changes map[string]api.FieldType) map[string]api.FieldType {
	merged, spellings := map[string]api.FieldType{}, map[string]string{}
	for name, fieldType := range fields {
		merged[name], spellings[row.Fold(name)] = fieldType, name
	}
	for name, fieldType := range changes {
		merged[cmp.Or(spellings[row.Fold(name)], name)] = fieldType
	}
	return merged
}

// Change changes the settings that may change.
func (m *Memory) Change(change api.SettingsChange) error {
	if err := checkFields(change.Fields); err != nil {
		return err
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	settings := m.settings
	settings.Fields = withFields(settings.Fields, change.Fields)
	settings.Sleep = cmp.Or(change.Sleep, settings.Sleep)
	if change.HalfLife != nil {
		settings.HalfLife = *change.HalfLife
	}
	if _, err := m.enact(entry{Op: opChange, Settings: &settings, At: time.Now().UTC()}, nil); err != nil {
		return err
	}
	d := m.definition
	d.Latest = &settings
	if err := m.engine.store.Redefine(m.id, encode(d)); err != nil {
		m.engine.log.Error("noting changed settings in the catalog", "memory", m.Name(), "error", err) // the journal has them
	}
	return nil
}

// prepareChange works out a change of settings.
func (m *Memory) prepareChange(e entry) (memory.Swap, error) {
	_, plan, err := m.engine.plan(*e.Settings)
	if err != nil {
		return nil, err
	}
	schema, err := m.schema.Redeclare(plan.Rules)
	if err != nil {
		return nil, err
	}
	configure := m.state.Configure(plan.Settings, schema)
	return func() {
		configure()
		if plan.Settings.Sleep != m.settings.Sleep {
			m.scheduledAt = e.At
		}
		m.settings, m.schema = plan.Settings, schema
	}, nil
}
