import { currentPage } from "../state/router";
import { Message } from "./message";

export function DeadLinkPage() {
  // Without the secret in the address, it may be only the cookie that is missing.
  const advice =
    currentPage.value.page === "link"
      ? "Ask whoever sent it for a new one."
      : "Or this browser has forgotten it: try the link that you were sent again.";
  return <Message title="This link no longer works" text={`It has been revoked, or it has expired. ${advice}`} />;
}
