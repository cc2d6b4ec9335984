/** Which build of torch suits a machine. On Linux the usual one brings several GB of CUDA with it. */

import { findOnPath, type Machine, run } from "./programs";

const CPU_INDEX = "https://download.pytorch.org/whl/cpu";

export interface TorchBuild {
  torchIndex?: string;
  /** Of the whole extra, in words. */
  download: string;
}

export async function torchBuildFor(machine: Machine, platform = process.platform): Promise<TorchBuild> {
  if (platform !== "linux") {
    return { download: "about 300 MB" };
  }
  const lister = await findOnPath(machine, "nvidia-smi");
  return lister && (await run(machine, lister, ["-L"])).ok
    ? { download: "several GB, with CUDA for your GPU" }
    : { torchIndex: CPU_INDEX, download: "about 300 MB, or several GB if PyTorch's CPU build cannot be had" };
}
