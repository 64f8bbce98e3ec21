// A host over ssh in one call, for scripts and tests. Commands open theirs in open.ts.

import type {OpenHost} from "./host.js";
import {hostAt} from "./remote-host.js";
import {connect} from "./ssh-connection.js";

export type SshHost = OpenHost;

export const sshHost = async (destination: string, signal?: AbortSignal): Promise<SshHost> =>
  hostAt(await connect(destination, signal), signal);
