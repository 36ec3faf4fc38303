package landscape

import (
	"bytes"
	"unicode/utf8"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
)

const maxNameLength = 200 // in characters

type naming struct {
	ID   int    `cbor:"id"`
	Name string `cbor:"name"`
}

// NameCommand returns the command that names an attractor. An empty name removes the name.
func (*Memory) NameCommand(id int, name string) []byte {
	var command bytes.Buffer
	_ = memory.Encode(&command, naming{id, name}) // an integer and a string always encode, and a Buffer never fails
	return command.Bytes()
}

// Command implements memory.Commander.
//
// A name is a label on the dents of a well, which new dents take from their neighbours. So when wells merge and
// later part, each name goes back to the rows that were given it.
func (m *Memory) Command(command []byte) (memory.Swap, error) {
	var n naming
	if _, err := memory.Decode(command, &n); err != nil {
		return nil, api.Errorf(api.CodeBadRequest, "a landscape does not understand the command: %v", err)
	}
	if utf8.RuneCountInString(n.Name) > maxNameLength {
		return nil, api.Errorf(api.CodeBadRequest, "a name has at most %d characters", maxNameLength).In("name")
	}
	at := m.findWell(n.ID)
	if at == none {
		return nil, noAttractor(n.ID)
	}
	return func() {
		label := 0
		if n.Name != "" {
			for used := range m.Names {
				label = max(label, used)
			}
			label++
		}
		names := map[int]string{}
		for i := range m.Pressed {
			switch d := &m.Pressed[i]; {
			case int(d.Well) == at:
				d.Label, names[label] = label, n.Name
			case d.Label != 0:
				names[d.Label] = m.Names[d.Label]
			}
		}
		delete(names, 0)
		m.Names, m.Wells[at].Label = names, label
	}, nil
}

func noAttractor(id int) error {
	return api.Errorf(api.CodeNotFound, "there is no attractor %d; it has faded away or never existed", id)
}

// settleNames gives each label to the well that holds most of it. A well that gets several shows the one that it
// had, or else the heaviest.
func (d *draft) settleNames() {
	var overlaps []overlap
	for i := range d.Pressed {
		if t := &d.Pressed[i]; t.Label != 0 {
			overlaps = append(overlaps, overlap{t.Label, t.Well, t.Mass})
		}
	}
	names, shown := map[int]string{}, make([]int, len(d.Wells))
	for _, o := range summed(overlaps) {
		if _, placed := names[o.old]; !placed {
			names[o.old] = d.Names[o.old]
			if shown[o.well] == 0 || o.old == d.Wells[o.well].Label {
				shown[o.well] = o.old
			}
		}
	}
	for i, label := range shown {
		d.Wells[i].Label = label
	}
	d.Names = names
}
