import { SAMPLE_RATE } from '~server/core/ports/speech.ts';

const WORKLET = new URL('./microphone-worklet.js', import.meta.url);
const PIECE_SAMPLES = SAMPLE_RATE / 20;
/** A little slack, so that a late piece does not leave a gap. */
const LEAD_SECONDS = 0.08;

const MICROPHONE_FAILURES: Record<string, string> = {
  NotAllowedError: 'The browser may not use your microphone. Allow it for this site, then call again.',
  NotFoundError: 'No microphone was found. Connect one, then call again.',
};

async function openMicrophone(): Promise<MediaStream> {
  if (!isSecureContext)
    throw new Error('Browsers give the microphone only to https pages. Ask the operator for https.');
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true };
  return navigator.mediaDevices.getUserMedia({ audio }).catch(({ name }: Error) => {
    throw new Error(MICROPHONE_FAILURES[name] ?? 'The microphone could not be opened. Another app may be using it.');
  });
}

/** The microphone and the speaker of one call. */
export class Sound {
  readonly #context = new AudioContext();
  readonly #playing = new Set<AudioBufferSourceNode>();
  #microphone: MediaStream | undefined;
  #playsUntil = 0;

  async listen(onPiece: (pcm: ArrayBuffer) => void): Promise<void> {
    this.#microphone = await openMicrophone();
    if (this.#context.state === 'closed') return this.close();
    await this.#context.audioWorklet.addModule(WORKLET);
    const processorOptions = { rate: SAMPLE_RATE, pieceSamples: PIECE_SAMPLES };
    const worklet = new AudioWorkletNode(this.#context, 'microphone', { processorOptions });
    worklet.port.addEventListener('message', ({ data }) => onPiece(data));
    worklet.port.start();
    this.#context.createMediaStreamSource(this.#microphone).connect(worklet).connect(this.#context.destination);
  }

  mute(isMuted: boolean): void {
    for (const track of this.#microphone?.getTracks() ?? []) track.enabled = !isMuted;
  }

  /** Plays a piece after those before it. `onQuiet` is called if it turns out to be the last. */
  play(pcm: ArrayBuffer, onQuiet: () => void): void {
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 0x8000);
    if (samples.length === 0) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.addEventListener('ended', () => this.#playing.delete(source) && this.#playing.size === 0 && onQuiet());
    const { currentTime } = this.#context;
    const startsAt = this.#playsUntil > currentTime ? this.#playsUntil : currentTime + LEAD_SECONDS;
    source.start(startsAt);
    this.#playsUntil = startsAt + buffer.duration;
    this.#playing.add(source);
  }

  hush(): void {
    for (const source of this.#playing) source.stop();
    this.#playsUntil = 0;
  }

  close(): void {
    for (const track of this.#microphone?.getTracks() ?? []) track.stop();
    if (this.#context.state !== 'closed') void this.#context.close();
  }
}
