export function serveJob(app: unknown, auth: unknown): Promise<void>;
