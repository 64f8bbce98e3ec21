import {mkdir, writeFile} from "node:fs/promises";
import {join} from "node:path";
import {Command} from "commander";
import {InputError, messageOf} from "../../../src/core/errors.js";
import {encodeSafetensors} from "../../../src/core/tensors/safetensors.js";
import {loadFindings} from "../../findings.js";
import {streamLog} from "../../log.js";
import {places} from "../../places.js";

export const bundles = new Command("bundles")
  .description("write a finding's golden bundles, for checking kernels with the harness alone")
  .argument("<slug>", "the finding")
  .requiredOption("--out <dir>", "where the safetensors files go")
  .action(async (slug: string, {out}: {out: string}) => {
    const [finding] = await loadFindings(places(), [slug]);
    const cases = finding?.experiment?.gate?.filter(({golden}) => golden) ?? [];
    if (cases.length === 0) throw new InputError(`${slug} has no golden bundles.`);
    for (const {name, golden} of cases) {
      const file = join(out, `${name}.safetensors`);
      const bytes = encodeSafetensors((golden as NonNullable<typeof golden>)());
      await mkdir(out, {recursive: true})
        .then(() => writeFile(file, bytes))
        .catch((error) => {
          throw new InputError(`${file}: it cannot be written (${messageOf(error)}).`);
        });
      streamLog().say(file);
    }
  });
