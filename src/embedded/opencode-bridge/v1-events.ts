export interface Part {
  type: string;
  id?: string;
  sessionID?: string;
  messageID?: string;
  text?: string;
  synthetic?: boolean;
  time?: { end?: number };
  /** Set on a `subtask` part. */
  prompt?: string;
  /** Set on a `compaction` part. */
  auto?: boolean;
  callID?: string;
  state?: { status: string; error?: string };
}

export interface HostEvent {
  type: string;
  properties: {
    id?: string;
    sessionID?: string;
    permission?: string;
    reply?: string;
    tool?: { callID: string };
    info?: { id: string };
    part?: Part;
    error?: { name: string; data?: { message?: string } };
  };
}
