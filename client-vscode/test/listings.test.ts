import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { ListingCache } from "../src/review/listings";

test("the view is redrawn only when rows differ, and misses no change made meanwhile", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  let [more, redraws] = [0, 0];
  const listings = new ListingCache(
    async () => ({ rows: [], more }),
    () => (redraws += 1),
  );
  const pause = async () => {
    t.mock.timers.tick(1000);
    await setImmediate();
  };
  const change = (value) => {
    more = value;
    listings.invalidate();
    return pause();
  };
  await listings.get([]);
  more = 1;
  listings.invalidate();
  t.mock.timers.tick(300); // the view may still be drawing
  await setImmediate();
  await change(0);
  assert.equal(redraws, 0);
  await change(1);
  await change(2); // before the view has asked again
  assert.deepEqual([redraws, (await listings.get([])).more], [1, 1]);
  await pause();
  assert.deepEqual([redraws, (await listings.get([])).more], [2, 2]);
});
