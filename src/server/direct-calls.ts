/**
 * The calls that every query makes, answered straight on the HTTP/2 stream. The general adapter costs several times
 * the work of a small query, and copies each Arrow batch four times (bench/workloads/to-pandas.ts).
 */
import { once } from 'node:events';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { create, type DescMessage, type DescMethod, fromBinary, toBinary } from '@bufbuild/protobuf';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { Code, ConnectError } from '@connectrpc/connect';
import { setTrailerStatus } from '@connectrpc/connect/protocol-grpc';
import {
  ExecutePlanResponse_ArrowBatchSchema as ArrowBatchSchema,
  ExecutePlanResponseSchema,
  SparkConnectService,
} from '../protocol/generated/base_pb.ts';
import type { Response } from './operation.ts';
import type { Service } from './service.ts';

export type Handler = (request: Http2ServerRequest, response: Http2ServerResponse) => void;

export interface MessageLimits {
  readonly readMaxBytes: number;
  readonly binaryOptions: { readonly recursionLimit: number };
}

type Answer = (message: unknown, context: { signal: AbortSignal }) => Promise<object> | AsyncIterable<object>;

const DIRECT = ['executePlan', 'reattachExecute', 'releaseExecute', 'config'] as const;
/** Before each message: whether it is compressed, and its length. */
const PREFIX_BYTES = 5;

function readMessage(request: Http2ServerRequest, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = -PREFIX_BYTES;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else reject(new ConnectError(`The message is larger than configured, ${maxBytes} bytes`, Code.ResourceExhausted));
    });
    request.on('end', () => {
      const body = Buffer.concat(chunks);
      if (body.length >= PREFIX_BYTES && body.readUInt32BE(1) === size) resolve(body.subarray(PREFIX_BYTES));
      else reject(new ConnectError('The request is not one whole message', Code.InvalidArgument));
    });
  });
}

function fieldHeader(number: number, length: number): Uint8Array {
  return new BinaryWriter().tag(number, WireType.LengthDelimited).uint32(length).finish();
}

/** A message with its prefix. The bytes of an Arrow batch are left where they are, as its last part. */
function frame(schema: DescMessage, message: Response): Uint8Array[] {
  const encode = (as: DescMessage, init: object): Uint8Array => toBinary(as, create(as, init as never));
  const batch = message.responseType?.case === 'arrowBatch' ? message.responseType.value : undefined;
  const data = batch?.data ?? new Uint8Array(0);
  const head = [
    new Uint8Array(PREFIX_BYTES),
    encode(schema, batch ? { ...message, responseType: undefined } : message),
  ];
  if (batch) {
    const counts = encode(ArrowBatchSchema, { ...batch, data: undefined });
    const dataHeader = fieldHeader(ArrowBatchSchema.field.data.number, data.length);
    const length = counts.length + dataHeader.length + data.length;
    head.push(fieldHeader(ExecutePlanResponseSchema.field.arrowBatch.number, length), counts, dataHeader);
  }
  const start = Buffer.concat(head);
  start.writeUInt32BE(start.length - PREFIX_BYTES + data.length, 1);
  return batch ? [start, data] : [start];
}

function directHandler(method: DescMethod, answer: Answer, limits: MessageLimits): Handler {
  return async (request, response) => {
    let gone: AbortController | undefined;
    const context = {
      get signal(): AbortSignal {
        gone ??= new AbortController();
        if (request.stream.destroyed) gone.abort();
        return gone.signal;
      },
    };
    const onClose = (): void => gone?.abort();
    request.stream.on('close', onClose);
    response.writeHead(200, { 'content-type': 'application/grpc' });
    let trailers: Record<string, string> = { 'grpc-status': '0' };
    try {
      const answers = answer(
        fromBinary(method.input, await readMessage(request, limits.readMaxBytes), limits.binaryOptions),
        context,
      );
      for await (const message of answers instanceof Promise ? [answers] : answers) {
        const hasRoom = frame(method.output, message)
          .map((part) => request.stream.write(part))
          .at(-1);
        if (!hasRoom) await once(request.stream, 'drain', { signal: context.signal });
      }
    } catch (error) {
      trailers = Object.fromEntries(setTrailerStatus(new Headers(), ConnectError.from(error)));
    }
    request.stream.off('close', onClose);
    response.addTrailers(trailers);
    response.end();
  };
}

/** Whatever is compressed, or is not plain gRPC, goes to the `general` handler like the other calls. */
export function withDirectCalls(service: Service, limits: MessageLimits, general: Handler): Handler {
  const handlers = new Map(
    DIRECT.map((name) => {
      const method = SparkConnectService.method[name];
      return [
        `/${SparkConnectService.typeName}/${method.name}`,
        directHandler(method, service[name] as Answer, limits),
      ];
    }),
  );
  return (request, response) => {
    const { 'content-type': type = '', 'grpc-encoding': encoding = 'identity' } = request.headers;
    const isPlain = request.method === 'POST' && encoding === 'identity' && /^application\/grpc(\+proto)?$/.test(type);
    ((isPlain && handlers.get(request.url)) || general)(request, response);
  };
}
