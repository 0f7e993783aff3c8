/** `null` is a missing value. */
export type TableCell = string | number | null;

export interface TableColumn {
  name: string;
  description: string;
  type: 'number' | 'text';
  unit?: string;
  /** Holds free text or identifying data. Anonymised exports omit the column. */
  private?: boolean;
}

/** A column with the getter that computes its cell from a `Row`. */
export interface ColumnDefinition<Row> extends TableColumn {
  /** `undefined` is stored as `null`. */
  getValue: (row: Row) => TableCell | undefined;
}

export interface DataTable {
  description: string;
  columns: TableColumn[];
  rows: TableCell[][];
}

export function defineTextColumn<Row>(
  name: string,
  description: string,
  getValue: ColumnDefinition<Row>['getValue'],
  options: Pick<TableColumn, 'private'> = {},
): ColumnDefinition<Row> {
  return { name, description, type: 'text', ...options, getValue };
}

export function defineNumberColumn<Row>(
  name: string,
  description: string,
  getValue: ColumnDefinition<Row>['getValue'],
  unit?: string,
): ColumnDefinition<Row> {
  return { name, description, type: 'number', ...(unit !== undefined && { unit }), getValue };
}

/** Adapts `columns` to another row type. `select` returns the value that their getters receive. */
export function adaptColumns<Row, Selected>(
  columns: readonly ColumnDefinition<Selected>[],
  select: (row: Row) => Selected,
): ColumnDefinition<Row>[] {
  return columns.map((column) => ({ ...column, getValue: (row) => column.getValue(select(row)) }));
}

export function getCells<Row>(columns: readonly ColumnDefinition<Row>[], row: Row): TableCell[] {
  return columns.map(({ getValue }) => getValue(row) ?? null);
}

/** Evaluates `columns` for each of `rows`. The result holds no getters, so it is serialisable. */
export function createTable<Row>(
  description: string,
  rows: readonly Row[],
  columns: readonly ColumnDefinition<NoInfer<Row>>[],
): DataTable {
  return {
    description,
    columns: columns.map(({ name, description, type, unit, private: isPrivate }) => ({
      name,
      description,
      type,
      ...(unit !== undefined && { unit }),
      ...(isPrivate && { private: true }),
    })),
    rows: rows.map((row) => getCells(columns, row)),
  };
}
