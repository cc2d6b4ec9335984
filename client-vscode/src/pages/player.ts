/** The player of a segment's audio, in the line panel and in the table. */

import type { Audio } from "../protocol";

function clock(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export class Player {
  readonly element = Object.assign(document.createElement("div"), { className: "player", hidden: true });

  private readonly sound = Object.assign(document.createElement("audio"), { controls: true });
  private readonly caption = document.createElement("span");
  private place?: number;

  constructor() {
    this.sound.setAttribute("controlslist", "nodownload");
    this.caption.role = "status";
    this.element.append(this.sound, this.caption);
  }

  /** Plays a segment from its start, or stops it if it is playing. In place of none, it says why. */
  toggle(audio: Audio): void {
    const caption =
      "wav" in audio ? `${audio.name}, ${clock(audio.start)} to ${clock(audio.end)}` : audio.problem;
    const stops = !this.sound.paused && caption === this.caption.textContent;
    this.sound.pause();
    [this.element.hidden, this.sound.hidden, this.caption.textContent] = [false, !("wav" in audio), caption];
    if ("wav" in audio && !stops) {
      this.sound.src = `data:audio/wav;base64,${audio.wav}`;
      this.sound.play().catch(() => undefined); // a browser that wants a click first still shows the button
    }
  }

  /** Goes away when the user has moved on to another line or row, unless it is still playing. */
  follow(place: number): void {
    this.element.hidden ||= this.sound.paused && place !== this.place;
    this.place = place;
  }
}
