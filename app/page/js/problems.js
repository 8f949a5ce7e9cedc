// What went wrong, in words for someone who has never seen the API.

/** An error whose message is fit to show. */
class Problem extends Error {}

const FIELDS = new Map([
  ["k", "the number of clusters"],
  ["wrong", "the number of regions wholly wrong"],
  ["epsilon", "the size of the changes"],
  ["add", "the scenario's amount"],
  ["scale", "the scenario's percentage"],
]);
const BUSY = "The service is busy with other work. Try again in a moment.";
const DOWN = "The service cannot compute this just now. Try again in a moment.";

export const unreachable = () =>
  Object.assign(new Problem("The service did not answer. Check that it is running."), {
    unreachable: true,
  });

/** From a problem document, which a proxy's error page lacks. */
export function refusal(status, { detail, errors = [] } = {}) {
  if (!detail) return unreachable();
  let message = { 429: BUSY, 503: DOWN }[status] ?? detail;
  if (errors.length) {
    const field = FIELDS.get(errors[0].field.split(".").at(-1)) ?? "a value in this page's address";
    message = `The service cannot use ${field}. ${errors[0].message.replace(/^Input/, "It")}.`;
  }
  return Object.assign(new Problem(message), { status });
}

export function explain(error) {
  if (error instanceof Problem) return error.message;
  console.error(error);
  return "The page could not show this. Reload it, or tell whoever runs the service.";
}
