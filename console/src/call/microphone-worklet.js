// Runs on the browser's audio thread, and turns the microphone's sound into 16-bit samples at the call's rate.
registerProcessor(
  'microphone',
  class extends AudioWorkletProcessor {
    constructor({ processorOptions: { rate, pieceSamples } }) {
      super();
      this.step = rate / sampleRate;
      this.piece = new Int16Array(pieceSamples);
      this.filled = 0;
      this.progress = 0;
      this.sum = 0;
      this.count = 0;
    }

    process([[samples = []]]) {
      for (const sample of samples) {
        this.sum += sample;
        this.count++;
        this.progress += this.step;
        if (this.progress < 1) continue;
        const mean = Math.max(-1, Math.min(1, this.sum / this.count));
        this.sum = this.count = 0;
        for (; this.progress >= 1; this.progress--) this.add(mean);
      }
      return true;
    }

    add(sample) {
      this.piece[this.filled++] = sample * 0x7fff;
      if (this.filled < this.piece.length) return;
      this.port.postMessage(this.piece.slice().buffer);
      this.filled = 0;
    }
  },
);
