import { crc32, deflateSync } from 'node:zlib';

export const ACCENT = [0x1f, 0x6f, 0x5c];

/** How much of a pixel the mark covers: a C around a dot, `radius` pixels across its half. */
function coverage(x: number, y: number, radius: number): number {
  const distance = Math.hypot(x, y);
  const ring = Math.min(radius * 0.16 - Math.abs(distance - radius * 0.84), (Math.abs(y) - x * 0.7) * 0.8);
  const dot = radius * 0.3 - distance;
  return Math.min(1, Math.max(0, Math.max(ring, dot) + 0.5));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function drawPng(size: number, radius: number, rgba: (covered: number) => number[]): Uint8Array {
  const offsets = Array.from({ length: size }, (_, index) => index + 0.5 - size / 2);
  // Each row opens with its filter type, here none.
  const rows = offsets.flatMap((y) => [0, ...offsets.flatMap((x) => rgba(coverage(x, y, radius)))]);
  const eightBitRgba = Buffer.from([8, 6, 0, 0, 0]);
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([uint32(size), uint32(size), eightBitRgba])),
    chunk('IDAT', deflateSync(Uint8Array.from(rows))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export const colorIcon = (): Uint8Array =>
  drawPng(192, 54, (covered) => [...ACCENT.map((channel) => channel + (255 - channel) * covered), 255]);

/** Teams wants this one white on transparent. */
export const outlineIcon = (): Uint8Array => drawPng(32, 15, (covered) => [255, 255, 255, 255 * covered]);
