import { currentPage } from "../state/router";
import { GuestWork } from "./guest-work";
import { Message } from "./message";

export function DeadLinkPage() {
  const { page, name: secret } = currentPage.value;
  // Without the secret in the address, it may be only the cookie that is missing.
  const advice =
    page === "link"
      ? "Ask whoever sent it for a new one."
      : "Or this browser has forgotten it: try the link that you were sent again.";
  return (
    <Message title="This link no longer works" text={`It has been revoked, or it has expired. ${advice}`}>
      <GuestWork link={page === "link" ? secret.split("-")[0] : undefined} />
    </Message>
  );
}
