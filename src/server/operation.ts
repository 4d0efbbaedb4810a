/** One query or command of a client, whose responses can be picked up again after the connection breaks. */
import type { MessageInitShape } from '@bufbuild/protobuf';
import { SparkError } from '../core/errors.ts';
import type { ExecutePlanResponseSchema } from '../protocol/generated/base_pb.ts';

export type Response = Pick<
  MessageInitShape<typeof ExecutePlanResponseSchema>,
  'responseType' | 'schema' | 'observedMetrics'
>;

export interface OperationOptions {
  readonly id: string;
  readonly tags: readonly string[];
  readonly reattachable: boolean;
  /** How long it waits for a client that has gone. */
  readonly detachedTimeoutMs: number;
  onRelease(): void;
}

/** More than can be on its way to a client at one time. */
const RETAINED_BYTES = 32 << 20;

function sizeOf({ responseType }: Response): number {
  return responseType?.case === 'arrowBatch' ? responseType.value.data!.length : 0;
}

export class Operation {
  readonly id: string;
  readonly tags: readonly string[];
  readonly #options: OperationOptions;
  readonly #controller = new AbortController();
  readonly #source: AsyncGenerator<Response>;
  /** The responses from the number `#first` on. A response's id is its number. */
  readonly #retained: Response[] = [];
  #first = 0;
  #pulling: Promise<void> | undefined;
  #finished = false;
  #reader: object | undefined;
  #expiry: NodeJS.Timeout | undefined;

  constructor(options: OperationOptions, produce: (signal: AbortSignal) => AsyncGenerator<Response>) {
    this.id = options.id;
    this.tags = options.tags;
    this.#options = options;
    this.#source = produce(this.#controller.signal);
  }

  /** The responses after `lastId`, made one ahead of the reader. A newer reader takes the place of an older one. */
  async *attach(connection: AbortSignal, lastId?: string): AsyncGenerator<Response & { responseId: string }> {
    const reader = {};
    const detach = (): void => this.#detach(reader);
    this.#reader = reader;
    clearTimeout(this.#expiry);
    connection.addEventListener('abort', detach);
    try {
      for (let number = lastId === undefined ? 0 : Number(lastId) + 1; !connection.aborted; number++) {
        while (number === this.#end && !this.#finished) await this.#pull();
        if (this.#reader !== reader) throw new SparkError('INVALID_CURSOR.DISCONNECTED', 'Another call took over.');
        if (number === this.#end) return;
        const response = this.#at(number);
        // A failure is kept, and reported when its turn comes.
        if (number + 1 === this.#end && !this.#finished) this.#pull().catch(() => {});
        yield { ...response, responseId: String(number) };
      }
    } finally {
      connection.removeEventListener('abort', detach);
      detach();
    }
  }

  /** Forgets the responses that the client has confirmed. */
  releaseUntil(responseId: string): void {
    while (this.#retained.length > 0 && this.#first <= Number(responseId)) this.#dropOldest();
  }

  /** Stops the work, which the reader learns as an error. Gives false where there was none left. */
  interrupt(): boolean {
    if (this.#finished || this.#controller.signal.aborted) return false;
    this.#controller.abort();
    this.#source.return(undefined).catch(() => {});
    return true;
  }

  release(): void {
    clearTimeout(this.#expiry);
    this.interrupt();
    this.#reader = undefined;
    this.#options.onRelease();
  }

  get #end(): number {
    return this.#first + this.#retained.length;
  }

  #at(number: number): Response {
    const response = this.#retained[number - this.#first];
    if (response) return response;
    throw new SparkError('INVALID_CURSOR.POSITION_NOT_AVAILABLE', 'The server no longer has this part of the result.');
  }

  #dropOldest(): void {
    this.#retained.shift();
    this.#first++;
  }

  #pull(): Promise<void> {
    this.#pulling ??= this.#next().then(() => {
      this.#pulling = undefined;
    });
    return this.#pulling;
  }

  async #next(): Promise<void> {
    const { signal } = this.#controller;
    const [outcome] = await Promise.allSettled([this.#source.next()]);
    if (signal.aborted) throw new SparkError('OPERATION_CANCELED', 'The operation was canceled.');
    if (outcome.status === 'rejected') {
      this.#controller.abort();
      throw outcome.reason;
    }
    const { done, value } = outcome.value;
    this.#finished = done === true;
    if (!done) this.#retained.push(value);
    else if (this.#options.reattachable) this.#retained.push({ responseType: { case: 'resultComplete', value: {} } });
    let bytes = this.#retained.reduce((sum, response) => sum + sizeOf(response), 0);
    for (; bytes > RETAINED_BYTES && this.#retained.length > 2; this.#dropOldest()) bytes -= sizeOf(this.#retained[0]);
  }

  #detach(reader: object): void {
    if (this.#reader !== reader) return;
    this.#reader = undefined;
    if (!this.#options.reattachable) this.release();
    else this.#expiry = setTimeout(() => this.release(), this.#options.detachedTimeoutMs).unref();
  }
}
