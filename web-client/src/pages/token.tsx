import { useState } from "preact/hooks";
import { server, signIn } from "../state/server";
import { Button } from "../ui/button";
import { ErrorText } from "../ui/row";
import { Message } from "./message";

const focus = (input: HTMLInputElement | null) => input?.focus();

export function TokenPage() {
  const [token, setToken] = useState("");
  const [error, setError] = useState<string>();
  const wasRevoked = server.value?.info.token_required;
  const submit = () => signIn(token.trim()).catch((failure) => setError(failure.message));
  return (
    <Message
      title={wasRevoked ? "Your token no longer works" : "Enter your token"}
      text={
        wasRevoked
          ? "It has been revoked, or it has expired. Unsaved work is kept in this browser."
          : "This server is private. Whoever runs it can make you a token, if it did not print one when it started."
      }
    >
      <form onSubmit={(event) => event.preventDefault()}>
        <label class="stacked">
          Token
          <input
            ref={focus}
            type="password"
            class="text"
            value={token}
            autocomplete="current-password"
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </label>
        <ErrorText error={error} />
        <Button type="submit" look="primary" disabled={!token.trim()} onClick={submit}>
          Open the studio
        </Button>
      </form>
    </Message>
  );
}
