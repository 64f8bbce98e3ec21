/** Whether the system refused a call, as on a full disk. That is no bug of ours, so it needs no stack trace. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

export function isReadOnlyError(error: unknown): boolean {
  return isSystemError(error) && ["EROFS", "EACCES", "EPERM"].includes(error.code ?? "");
}
