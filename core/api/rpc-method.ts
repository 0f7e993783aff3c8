import type { z } from 'zod';

/** An RPC method that screens call on the station. The station validates the input against `input`. */
export interface RpcMethod<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  input: Schema;
  /** A phantom property that carries the result type. It is never set. */
  result?: Result;
}

/** Declares an RPC method: `defineRpcMethod<number>()(z.object({ … }))`. */
export function defineRpcMethod<Result = undefined>(): <Schema extends z.ZodType>(
  input: Schema,
) => RpcMethod<Schema, Result> {
  return (input) => ({ input });
}

export type RpcResult<Method> = Method extends RpcMethod<z.ZodType, infer Result> ? Result : never;

/** The station's handlers for a group of RPC methods. */
export type RpcHandlers<Methods extends Record<string, RpcMethod>> = {
  [Name in keyof Methods]: (
    input: z.output<Methods[Name]['input']>,
  ) => RpcResult<Methods[Name]> extends undefined
    ? void | Promise<void>
    : RpcResult<Methods[Name]> | Promise<RpcResult<Methods[Name]>>;
};
