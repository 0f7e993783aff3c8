/** The part of a JSON Schema property that a form needs. */
export interface FieldSchema {
  type?: string;
  title?: string;
  description?: string;
  enum?: (string | number)[];
  default?: unknown;
  /** Whether the value comes from the selected LSL stream. */
  lslField?: boolean;
  /** Whether to suggest the discovered serial ports. */
  serialField?: boolean;
}

export function getSchemaFields(objectSchema: unknown): Record<string, FieldSchema> {
  return (objectSchema as { properties: Record<string, FieldSchema> }).properties;
}

export function getDefaultValues(fields: Record<string, FieldSchema>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).map(([key, field]) => [key, field.default ?? (field.type === 'string' ? '' : undefined)]),
  );
}
