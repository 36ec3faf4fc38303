openapi: 3.0.3
info:
  title: Basin
  version: "1"
  description: >-
    A database that learns. Stream rows into a named memory, then ask what a row is, how new it is, what its
    missing fields hold, which label it gets and why, or what comes next.
servers:
  - url: /
security:
  - key: []

paths:
  /healthz:
    get:
      operationId: health
      summary: Says that the server is up, and that no write to its disk has failed.
      security: []
      responses:
        "200": {description: Up., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api.yaml:
    get:
      operationId: contract
      summary: Returns this document.
      security: []
      responses:
        "200": {description: The contract., content: {application/yaml: {}}}
  /v1/backup:
    get:
      operationId: backup
      summary: Streams a checksummed backup of every memory.
      responses:
        "200": {description: The backup., content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: metrics
      summary: Returns metrics in Prometheus's text format.
      responses:
        "200": {description: The metrics., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys:
    get:
      operationId: listKeys
      summary: Lists the keys that have been made, without their secrets.
      responses:
        "200": {description: Every key., content: {application/json: {schema: {$ref: "#/components/schemas/KeyList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createKey
      summary: Makes a key. This reply is the only place where its secret appears.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/KeyRequest"}}}}
      responses:
        "201": {description: The key., content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    delete:
      operationId: revokeKey
      summary: Revokes a key at once.
      responses:
        "204": {description: Revoked.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories:
    get:
      operationId: listMemories
      summary: Lists the memories by name.
      responses:
        "200": {description: Every memory., content: {application/json: {schema: {$ref: "#/components/schemas/MemoryList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}:
    parameters: [$ref: "#/components/parameters/Name"]
    put:
      operationId: createMemory
      summary: Creates a memory. One that exists with other settings is a conflict.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}
      responses:
        "200": {$ref: "#/components/responses/Memory"}
        "201": {$ref: "#/components/responses/Memory"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getMemory
      summary: Describes a memory.
      responses:
        "200": {$ref: "#/components/responses/Memory"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeMemory
      summary: Changes the settings that may change.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/SettingsChange"}}}}
      responses:
        "200": {$ref: "#/components/responses/Memory"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteMemory
      summary: Deletes a memory and all that it has learned.
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/learn:
    parameters: [$ref: "#/components/parameters/Name"]
    post:
      operationId: learn
      summary: Learns every row of the body, or none. The reply leaves once they are on disk.
      parameters:
        - {name: answers, in: query, description: Also return what recall said of each row just before it was learned., schema: {type: boolean}}
        - {name: Idempotency-Key, in: header, description: A repeat under this key learns nothing., schema: {type: string, maxLength: 255}}
        - $ref: "#/components/parameters/Top"
        - $ref: "#/components/parameters/Explain"
        - $ref: "#/components/parameters/Delimiter"
        - $ref: "#/components/parameters/Decimal"
      requestBody: {$ref: "#/components/requestBodies/Rows"}
      responses:
        "200": {description: Learned., content: {application/json: {schema: {$ref: "#/components/schemas/Learned"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/recall:
    parameters: [$ref: "#/components/parameters/Name"]
    post:
      operationId: recall
      summary: Answers each row of the body, and changes nothing.
      parameters:
        - $ref: "#/components/parameters/Top"
        - $ref: "#/components/parameters/Explain"
        - $ref: "#/components/parameters/Delimiter"
        - $ref: "#/components/parameters/Decimal"
      requestBody: {$ref: "#/components/requestBodies/Rows"}
      responses:
        "200": {description: One answer a row., content: {application/json: {schema: {$ref: "#/components/schemas/Recalled"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/sleep:
    parameters: [$ref: "#/components/parameters/Name"]
    post:
      operationId: sleep
      summary: Consolidates the memory now, and gives disk space back.
      responses:
        "200": {description: The report., content: {application/json: {schema: {$ref: "#/components/schemas/SleepReport"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/sleeps:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: listSleeps
      summary: Lists the latest sleeps, newest first.
      parameters: [$ref: "#/components/parameters/Limit", $ref: "#/components/parameters/Offset"]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/SleepList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/digest:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: digest
      summary: Hashes the learned state alone.
      responses:
        "200": {description: The hash., content: {application/json: {schema: {$ref: "#/components/schemas/Digest"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/wander:
    parameters: [$ref: "#/components/parameters/Name"]
    post:
      operationId: wander
      summary: Walks among a landscape's attractors, or along ordered concepts, at the learned frequencies.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Wander"}}}}
      responses:
        "200": {description: The walk., content: {application/json: {schema: {$ref: "#/components/schemas/Walk"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/attractors:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: listAttractors
      summary: Lists a landscape's attractors, heaviest first.
      parameters: [$ref: "#/components/parameters/Limit", $ref: "#/components/parameters/Offset"]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/AttractorList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/attractors/{id}:
    parameters:
      - $ref: "#/components/parameters/Name"
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getAttractor
      summary: Describes an attractor. The id of one that has merged leads to its heir.
      responses:
        "200": {$ref: "#/components/responses/Attractor"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: nameAttractor
      summary: Names an attractor.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/AttractorChange"}}}}
      responses:
        "200": {$ref: "#/components/responses/Attractor"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/dents:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: listDents
      summary: Lists a landscape's dents, heaviest first.
      parameters: [$ref: "#/components/parameters/Limit", $ref: "#/components/parameters/Offset"]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/DentList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/rules:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: listRules
      summary: Lists the rules of a rules memory, strongest first.
      parameters: [$ref: "#/components/parameters/Limit", $ref: "#/components/parameters/Offset"]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/RuleList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/concepts:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: listConcepts
      summary: Lists the sets of items that recur in a concepts memory, strongest first.
      parameters: [$ref: "#/components/parameters/Limit", $ref: "#/components/parameters/Offset"]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/ConceptList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/trees:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: listTrees
      summary: Lists the trees of a concepts memory, commonest base first.
      parameters:
        - {name: base, in: query, description: Only the tree that this item heads., schema: {type: string}}
        - {name: depth, in: query, description: Levels below the base., schema: {type: integer, minimum: 0, maximum: 5, default: 2}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/TreeList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/memories/{name}/pathways:
    parameters: [$ref: "#/components/parameters/Name"]
    get:
      operationId: getPathways
      summary: Returns the grid of a pathways memory, enough to draw it.
      responses:
        "200": {description: The grid., content: {application/json: {schema: {$ref: "#/components/schemas/PathwaysReply"}}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    key: {type: http, scheme: bearer}

  parameters:
    Name: {name: name, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"}}
    Top: {name: top, in: query, description: How many candidates an answer lists., schema: {type: integer, minimum: 1, maximum: 100, default: 3}}
    Explain: {name: explain, in: query, description: Add the reasons to each answer., schema: {type: boolean}}
    Delimiter: {name: delimiter, in: query, description: "The CSV separator: one character, or `tab`.", schema: {type: string}}
    Decimal: {name: decimal, in: query, description: "The decimal mark in CSV: `.` or `,`.", schema: {type: string}}
    Limit: {name: limit, in: query, description: The length of the page., schema: {type: integer, minimum: 1, maximum: 2000, default: 100}}
    Offset: {name: offset, in: query, description: How many entries precede the page., schema: {type: integer, minimum: 0, default: 0}}

  requestBodies:
    Rows:
      required: true
      description: At most 16 MiB of rows.
      content:
        application/json: {schema: {description: An object or an array of objects., x-go-type: json.RawMessage}}
        application/x-ndjson: {schema: {type: string}}
        text/csv: {schema: {type: string}}

  responses:
    Problem: {description: An error., content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
    Memory: {description: The memory., content: {application/json: {schema: {$ref: "#/components/schemas/Memory"}}}}
    Attractor: {description: The attractor., content: {application/json: {schema: {$ref: "#/components/schemas/Attractor"}}}}

  schemas:
    # Shared by every kind.
    Health:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: {type: string}
    Problem:
      description: An error in the form of RFC 9457.
      type: object
      additionalProperties: false
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code: {$ref: "#/components/schemas/Code"}
        detail: {type: string, description: What is wrong and what to do.}
        line: {type: integer, description: "The line of the body on which the bad row stands, from 1."}
        field: {type: string, description: The field or setting at fault.}
    Code:
      description: The stable name of an error.
      type: string
      enum: [bad_request, bad_settings, bad_row, nothing_to_learn, wrong_kind, unauthorized, forbidden, not_found, method_not_allowed,
        timeout, conflict, too_large, unsupported_media_type, key_reused, overloaded, internal, damaged, unavailable, disk_full]
    Kind:
      type: string
      enum: [landscape, rules, concepts, pathways]
    FieldType:
      type: string
      enum: [number, category, code, text, tags, bits, vector, ignore]
    Settings:
      type: object
      additionalProperties: false
      required: [kind]
      properties:
        kind: {$ref: "#/components/schemas/Kind"}
        fields: {type: object, additionalProperties: {$ref: "#/components/schemas/FieldType"}, description: Declared types by field name.}
        sleep: {type: string, description: "A cron line, which may start with `CRON_TZ=`, or `off`. The default is `0 3 * * *`."}
        half_life: {type: number, format: double, description: "Landscape, concepts: the rows after which a row counts half. Without it nothing fades."}
        sigma: {type: number, format: double, description: "Landscape: the width of a dent, in the fields' own units."}
        window: {type: integer, description: "Landscape: each stimulus is the last so many rows of its stream."}
        stream: {type: string, description: "Landscape: the field that tells streams apart."}
        target: {type: string, description: "Rules: the field that holds the label. Required."}
        ordered: {type: boolean, x-go-type-skip-optional-pointer: false, description: "Concepts: rows are sequences (the default) rather than sets."}
        side: {type: integer, description: "Pathways: the grid has side × side neurons; from 2 to 64, and 12 by default."}
    SettingsChange:
      type: object
      additionalProperties: false
      properties:
        fields: {type: object, additionalProperties: {$ref: "#/components/schemas/FieldType"}, description: "Declares fields not yet learned, or ignores any field from now on."}
        sleep: {type: string}
        half_life: {type: number, format: double, x-go-type-skip-optional-pointer: false, description: 0 stops the fading.}
    Size:
      type: object
      additionalProperties: false
      required: [elements, bytes]
      properties:
        elements: {type: integer, description: "Dents, clusters, nodes or links."}
        bytes: {type: integer, description: About how much RAM the learned state takes.}
    Field:
      type: object
      additionalProperties: false
      required: [name, type]
      properties:
        name: {type: string}
        type: {type: string, description: "A declared type, or how the kind reads the field: `mixed`, `items` or `intensity`."}
        width: {type: integer, description: The length of a list of numbers.}
    Accuracy:
      description: How often the label of a recent row was right before that row was learned.
      type: object
      additionalProperties: false
      required: [running, baseline, rows]
      properties:
        running: {type: number, format: double}
        baseline: {type: number, format: double, description: The same for always answering the commonest label.}
        rows: {type: integer, description: About how many rows the figures rest on.}
    Memory:
      type: object
      additionalProperties: false
      required: [name, kind, state, rows, size, settings, fields, created_at]
      properties:
        name: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        state: {$ref: "#/components/schemas/State"}
        damage: {type: string, description: Why the memory is damaged.}
        rows: {type: integer, format: int64, description: Rows learned.}
        size: {$ref: "#/components/schemas/Size"}
        settings: {$ref: "#/components/schemas/Settings"}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}, description: The fields learned.}
        counts: {type: object, additionalProperties: {type: integer}, description: "What the kind counts, such as attractors or evictions."}
        accuracy: {allOf: [$ref: "#/components/schemas/Accuracy"], x-go-type-skip-optional-pointer: false}
        created_at: {type: string, format: date-time}
        last_sleep: {type: string, format: date-time}
        next_sleep: {type: string, format: date-time}
    State:
      type: string
      enum: [ready, damaged]
    MemoryList:
      type: object
      additionalProperties: false
      required: [memories]
      properties:
        memories: {type: array, items: {$ref: "#/components/schemas/Memory"}}
    Answers:
      description: One answer a row, in order, each of the memory's kind.
      type: array
      x-go-type: json.RawMessage
      items:
        anyOf:
          - $ref: "#/components/schemas/LandscapeAnswer"
          - $ref: "#/components/schemas/RulesAnswer"
          - $ref: "#/components/schemas/ConceptsAnswer"
          - $ref: "#/components/schemas/PathwaysAnswer"
    Learned:
      type: object
      additionalProperties: false
      required: [learned]
      properties:
        learned: {type: integer}
        skipped: {type: integer, description: Rows with nothing to learn.}
        ignored: {type: array, items: {type: string}, description: Fields that were left out.}
        replayed: {type: boolean, description: "The idempotency key was known, and these are its first counts."}
        truncated: {type: boolean, description: "The answers stop early, at the limit of a reply's size. Every row was learned."}
        answers: {$ref: "#/components/schemas/Answers"}
    Recalled:
      type: object
      additionalProperties: false
      required: [kind, answers]
      properties:
        kind: {$ref: "#/components/schemas/Kind"}
        unknown: {type: array, items: {type: string}, description: Fields of the cues that the memory has not learned.}
        answers: {$ref: "#/components/schemas/Answers"}
    Digest:
      type: object
      additionalProperties: false
      required: [digest]
      properties:
        digest: {type: string}
    SleepReport:
      type: object
      additionalProperties: false
      required: [started_at, seconds, scheduled, rows, before, after, changes, disk_before, disk_after]
      properties:
        started_at: {type: string, format: date-time}
        seconds: {type: number, format: double}
        scheduled: {type: boolean, description: False for a sleep on request.}
        rows: {type: integer, format: int64, description: Rows learned when the sleep began.}
        before: {$ref: "#/components/schemas/Size"}
        after: {$ref: "#/components/schemas/Size"}
        changes: {type: object, additionalProperties: {type: integer}, description: "What was pruned, trimmed and merged."}
        disk_before: {type: integer, format: int64, description: Bytes allocated to the whole store.}
        disk_after: {type: integer, format: int64}
        error: {type: string, description: Why the sleep failed.}
    SleepList:
      type: object
      additionalProperties: false
      required: [sleeps, total]
      properties:
        sleeps: {type: array, items: {$ref: "#/components/schemas/SleepReport"}}
        total: {type: integer}
    Role:
      description: >-
        `read` describes, lists, recalls and wanders. `write` also creates, changes, teaches and puts to sleep. `admin` also
        deletes and, without a prefix, takes backups and manages keys.
      type: string
      enum: [read, write, admin]
    KeyRequest:
      type: object
      additionalProperties: false
      required: [role]
      properties:
        name: {type: string, maxLength: 200, description: What the key is for.}
        role: {$ref: "#/components/schemas/Role"}
        prefix: {type: string, maxLength: 128, description: Holds the key to the memories whose names start with this.}
        expires_in: {type: integer, minimum: 1, description: Seconds until it lapses. By default it never does.}
    Key:
      type: object
      additionalProperties: false
      required: [id, role, created_at]
      properties:
        id: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        prefix: {type: string}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        key: {type: string, description: The secret to send as a bearer token.}
    KeyList:
      type: object
      additionalProperties: false
      required: [keys]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
    Symbol:
      description: A label or an item as a string; a bit or an attractor id as an integer.
      oneOf: [{type: string}, {type: integer}]
    Wander:
      type: object
      additionalProperties: false
      properties:
        steps: {type: integer, minimum: 1, maximum: 100000, default: 20}
        seed: {type: integer, format: int64, description: Draws the signs. The default is 0.}
        signs: {type: string, pattern: "^[+-]*$", x-go-type-skip-optional-pointer: false, description: Makes each choice in place of a seed. The walk ends when they run out.}
        from: {type: array, items: {$ref: "#/components/schemas/Symbol"}, description: The walk so far.}
    Walk:
      type: object
      additionalProperties: false
      required: [path, signs]
      properties:
        path: {type: array, items: {$ref: "#/components/schemas/Symbol"}, description: "The steps taken, without `from`."}
        signs: {type: string, description: The signs used. They replay the walk while the memory is unchanged.}

    # Landscape.
    Coordinate:
      description: A number, or a list of them for a list, a vector or a window (oldest row first).
      oneOf: [{type: number}, {type: array, items: {type: number}}]
    Point:
      description: A place in a landscape, by field name and in the fields' own units.
      type: object
      additionalProperties: {$ref: "#/components/schemas/Coordinate"}
    LandscapeAnswer:
      type: object
      additionalProperties: false
      required: [attractor, mass, novelty, filled]
      properties:
        id: {type: string, description: The cue's own id.}
        attractor: {type: integer, nullable: true, x-go-type-skip-optional-pointer: false, description: Null for a cue far outside every well.}
        name: {type: string}
        mass: {type: number, format: double, description: The rows that the attractor's well holds.}
        novelty: {type: number, format: double, nullable: true, x-go-type-skip-optional-pointer: false, description: A rank from 0 to 1 among learned rows.}
        filled: {$ref: "#/components/schemas/Point"}
        path: {type: array, items: {$ref: "#/components/schemas/Point"}, description: The descent from the cue to the attractor's centre.}
        arrived: {type: boolean, x-go-type-skip-optional-pointer: false, description: "With `sigma`, whether the descent came to rest within its step limit."}
        center: {$ref: "#/components/schemas/Point"}
        energy: {type: number, format: double, x-go-type-skip-optional-pointer: false}
        unusual: {type: array, items: {$ref: "#/components/schemas/Unusual"}}
    Unusual:
      description: A field in which the cue departs from the rows most like it.
      type: object
      additionalProperties: false
      required: [field, share]
      properties:
        field: {type: string}
        share: {type: number, format: double, description: The field's share of the cue's squared distance from them.}
        expected: {type: number, format: double, x-go-type-skip-optional-pointer: false, description: "What they hold, where the field is one number."}
    Attractor:
      type: object
      additionalProperties: false
      required: [id, mass, share, dents, center]
      properties:
        id: {type: integer}
        name: {type: string}
        mass: {type: number, format: double}
        share: {type: number, format: double, description: Its share of the landscape's mass.}
        dents: {type: integer}
        center: {$ref: "#/components/schemas/Point"}
    AttractorChange:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, maxLength: 200, x-go-type-skip-optional-pointer: false, nullable: true, description: An empty name removes it.}
    AttractorList:
      type: object
      additionalProperties: false
      required: [attractors, total]
      properties:
        attractors: {type: array, items: {$ref: "#/components/schemas/Attractor"}}
        total: {type: integer}
    Dent:
      type: object
      additionalProperties: false
      required: [center, mass, radius, attractor]
      properties:
        center: {$ref: "#/components/schemas/Point"}
        mass: {type: number, format: double}
        radius: {type: number, format: double, description: "The root mean square distance of its rows from its centre, in scaled units."}
        attractor: {type: integer}
    DentList:
      type: object
      additionalProperties: false
      required: [dents, total]
      properties:
        dents: {type: array, items: {$ref: "#/components/schemas/Dent"}}
        total: {type: integer}

    # Rules.
    Label:
      description: One label; a list for a target of tags, or of bits as integers; null when nothing is known.
      nullable: true
      oneOf: [{type: string}, {type: array, items: {$ref: "#/components/schemas/Symbol"}}]
    RulesAnswer:
      type: object
      additionalProperties: false
      required: [label, candidates]
      properties:
        id: {type: string, description: The cue's own id.}
        label: {allOf: [$ref: "#/components/schemas/Label"], nullable: true, x-go-type-skip-optional-pointer: false}
        candidates: {type: array, items: {$ref: "#/components/schemas/Candidate"}}
        because: {type: array, items: {$ref: "#/components/schemas/Rule"}}
    Candidate:
      type: object
      additionalProperties: false
      required: [label, probability]
      properties:
        label: {$ref: "#/components/schemas/Symbol"}
        probability: {type: number, format: double}
    Rule:
      type: object
      additionalProperties: false
      required: [rule, label, support, precision]
      properties:
        rule: {type: string, description: "The condition, in the rows' own field names and units."}
        label: {$ref: "#/components/schemas/Symbol"}
        against: {type: boolean, description: The rule speaks against the label.}
        support: {type: integer, description: The remembered rows that meet the condition.}
        precision: {type: number, format: double, description: The share of them that bear the rule out.}
    RuleList:
      type: object
      additionalProperties: false
      required: [rules, total]
      properties:
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        total: {type: integer}

    # Concepts.
    ConceptsAnswer:
      type: object
      additionalProperties: false
      required: [next, surprise, surprise_so_far]
      properties:
        id: {type: string, description: The cue's own id.}
        next: {type: array, items: {$ref: "#/components/schemas/NextItem"}, description: "What follows a sequence, or goes with a set."}
        surprise: {type: number, format: double, nullable: true, x-go-type-skip-optional-pointer: false, description: "A rank from 0 to 1, taking the cue as a whole row."}
        surprise_so_far: {type: number, format: double, nullable: true, x-go-type-skip-optional-pointer: false, description: "The same, allowing that the cue is unfinished."}
        completions: {type: array, items: {$ref: "#/components/schemas/Completion"}}
        concepts: {type: array, items: {$ref: "#/components/schemas/Concept"}, description: The concepts that fired.}
        most_surprising: {allOf: [$ref: "#/components/schemas/Position"], x-go-type-skip-optional-pointer: false}
    NextItem:
      type: object
      additionalProperties: false
      required: [item, probability]
      properties:
        item: {type: string}
        probability: {type: number, format: double}
    Completion:
      description: Items that lead from the cue to an end.
      type: object
      additionalProperties: false
      required: [items, probability]
      properties:
        items: {type: array, items: {type: string}}
        probability: {type: number, format: double}
    Position:
      type: object
      additionalProperties: false
      required: [position, item, probability]
      properties:
        position: {type: integer, description: From 0. The length of the cue stands for its end.}
        item: {type: string, nullable: true, x-go-type-skip-optional-pointer: false, description: Null for the end.}
        probability: {type: number, format: double}
    Concept:
      type: object
      additionalProperties: false
      required: [items, rows]
      properties:
        items: {type: array, items: {type: string}}
        rows: {type: integer, description: The rows on which it fired.}
    ConceptList:
      type: object
      additionalProperties: false
      required: [concepts, total]
      properties:
        concepts: {type: array, items: {$ref: "#/components/schemas/Concept"}}
        total: {type: integer}
    Tree:
      type: object
      additionalProperties: false
      required: [item, count]
      properties:
        item: {type: string}
        count: {type: integer}
        ends: {type: integer, description: The rows that ended here.}
        link: {type: array, items: {type: string}, description: "The path, from its base, under which a re-based branch goes on."}
        children: {type: array, items: {$ref: "#/components/schemas/Tree"}, description: Commonest first.}
        more: {type: integer, description: Children that are not shown.}
    TreeList:
      type: object
      additionalProperties: false
      required: [trees, total]
      properties:
        trees: {type: array, items: {$ref: "#/components/schemas/Tree"}}
        total: {type: integer}

    # Pathways.
    PathwaysAnswer:
      type: object
      additionalProperties: false
      required: [responses]
      properties:
        id: {type: string, description: The cue's own id.}
        responses: {type: array, items: {$ref: "#/components/schemas/ChannelResponse"}}
    ChannelResponse:
      type: object
      additionalProperties: false
      required: [channel, strength]
      properties:
        channel: {type: string}
        strength: {type: number, format: double}
        via: {type: array, items: {type: integer}, description: "With `explain`, the neurons that carried the response, in order."}
    Spot:
      description: A place on the grid, whose edges are at 0 and side + 1.
      type: object
      additionalProperties: false
      required: [x, "y"]
      properties:
        x: {type: number, format: double}
        "y": {type: number, format: double}
    Port:
      type: object
      additionalProperties: false
      required: [node, channel, at]
      properties:
        node: {type: integer}
        channel: {type: string}
        at: {$ref: "#/components/schemas/Spot"}
    Neuron:
      type: object
      additionalProperties: false
      required: [node, at, axon, dendrite]
      properties:
        node: {type: integer}
        at: {$ref: "#/components/schemas/Spot"}
        axon: {$ref: "#/components/schemas/Spot"}
        dendrite: {$ref: "#/components/schemas/Spot"}
    Link:
      description: A connection from one node (a port or a neuron) to another.
      type: object
      additionalProperties: false
      required: [from, to, strength]
      properties:
        from: {type: integer}
        to: {type: integer}
        strength: {type: number, format: double}
    Pathways:
      type: object
      additionalProperties: false
      required: [side, occupancy, ports, neurons, links]
      properties:
        side: {type: integer}
        occupancy: {type: number, format: double, description: The share of neurons that have a link.}
        ports: {type: array, items: {$ref: "#/components/schemas/Port"}}
        neurons: {type: array, items: {$ref: "#/components/schemas/Neuron"}}
        links: {type: array, items: {$ref: "#/components/schemas/Link"}, description: Strongest first.}
    PathwaysReply:
      type: object
      additionalProperties: false
      required: [pathways]
      properties:
        pathways: {$ref: "#/components/schemas/Pathways"}
