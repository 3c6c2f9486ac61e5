import OpusScript from 'opusscript';
import { SAMPLE_RATE } from '../../../core/ports/speech.ts';

/** Discord sends and expects a packet every 20 ms. */
const FRAME_SAMPLES = SAMPLE_RATE / 50;
const FRAME_BYTES = FRAME_SAMPLES * 2;

export type Codec = OpusScript;

/** Opus converts from and to Discord's 48 kHz stereo by itself. Call `delete` when done. */
export const createCodec = (): Codec => new OpusScript(SAMPLE_RATE, 1, OpusScript.Application.VOIP);

/** Encodes as the packets are asked for, so that a long answer does not hold up the process. */
export function* packetsOf(pcm: Buffer): Generator<Buffer> {
  const codec = createCodec();
  try {
    for (let offset = 0; offset < pcm.length; offset += FRAME_BYTES) {
      const frame = Buffer.alloc(FRAME_BYTES);
      pcm.copy(frame, 0, offset);
      yield codec.encode(frame, FRAME_SAMPLES);
    }
  } finally {
    codec.delete();
  }
}
