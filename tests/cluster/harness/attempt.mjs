/** The text of the errors that a call throws or has among its replies, or null. */
export async function attempt(call) {
  const errors = errorsIn(await call().catch((error) => error));
  return errors.length > 0 ? errors.join("; ") : null;
}

function errorsIn(value) {
  if (value instanceof Error) {
    const causes = [value.previousErrors, value.replies, value.attempts, value.cause];
    return [`${value.name}: ${value.message}`, ...errorsIn(causes)];
  }
  return Array.isArray(value) ? value.flatMap(errorsIn) : [];
}
