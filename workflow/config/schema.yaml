$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [results, strict, streams, generated, methods]
properties:
  results:
    description: The folder for everything that the workflow makes.
    type: string
    pattern: "^[^{}]+$"
  strict:
    description: Whether a stream that cannot be had is an error, rather than "not run".
    enum: [true, false, "true", "false"] # --config hands it over as text
  mirrors:
    description: Folders with copies of the data. DRIFTLAB_MIRROR overrides them.
    type: array
    items: {type: string}
  streams:
    description: The streams of Table 1, from the catalogue or from `generated`.
    type: array
    minItems: 1
    uniqueItems: true
    items: {$ref: "#/$defs/name"}
  generated:
    description: Synthetic streams by name.
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [generator, parameters]
      properties:
        generator: {enum: [gradual, sudden, mixed]}
        parameters:
          type: object
          required: [rows, seed]
          properties:
            rows: {type: integer, minimum: 1000}
            seed: {type: integer, minimum: 0}
  methods:
    description: The rows of Table 1, each a learner with its parameters.
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [learner]
      properties:
        label: {type: string}
        learner: {type: string}
        parameters: {type: object}
$defs:
  name:
    type: string
    pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"
