"""A language model behind an OpenAI-compatible URL."""

import os
import ssl
import threading
from typing import Any, NamedTuple, Self

from .._core.messages import printable, with_options
from .._core.notices import import_extra
from ._address import advice_on_key, base_url, key_for, origin, without_key
from ._prompt import prompt
from ._question import REFUSED, Question, Reply
from ._replies import of_choice, was_cut_while_thinking

TIMEOUT_SECONDS = 60.0
RETRIES = 3
_FAILURES_BEFORE_A_CHECK = 4
_LONGEST_MESSAGE = 300

_BRIEF = {"temperature": 0, "max_tokens": 5}
# Several servers give no more than five.
_WITH_CHANCES = {"logprobs": True, "top_logprobs": 5}
_ROOM_TO_THINK = {"max_completion_tokens": 2000}
#: From the best to the plainest. Models that reason refuse a temperature and ``max_tokens``.
_PARAMETERS: tuple[dict[str, Any], ...] = (
    _BRIEF | _WITH_CHANCES,
    _BRIEF,
    _ROOM_TO_THINK | _WITH_CHANCES,
    _ROOM_TO_THINK,
    {},
)
#: It holds nothing of the user's, so if it fails too, no row is to blame.
CONTROL = Question(0, "The cat sleeps.", "animals", "")
# Statuses with which servers turn down a parameter, or one text.
_REJECTIONS = (400, 403, 413, 422, 501)


class _Fault(NamedTuple):
    #: None if no HTTP reply came.
    status: int | None
    message: str
    is_rejection: bool = False

    @property
    def may_pass(self) -> bool:
        return self.status in (None, 200, 408, 409, 429) or (self.status or 0) >= 500


class Server:
    """Answers questions from several threads, for the length of a ``with`` block."""

    def __init__(self, url: str, model: str) -> None:
        self._url, self._model, self._key = url, model, key_for(url)
        self._openai = import_extra("openai", "judge")
        self._lock = threading.Lock()
        self._level, self._failures, self._has_answered = 0, 0, False
        self._is_stopped = False

    def __enter__(self) -> Self:
        # Without trust in the environment, the client would overlook a firm's own certificates.
        has_certificates = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
        self._is_stopped = False
        self._client = self._openai.OpenAI(
            base_url=base_url(self._url),
            api_key="set with the other headers",
            timeout=self._openai.Timeout(TIMEOUT_SECONDS, connect=10.0),
            max_retries=RETRIES,
            http_client=self._openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=False,
                verify=ssl.create_default_context() if has_certificates else True,
                event_hooks={"request": [self._set_headers]},
            ),
        )
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def stop(self) -> None:
        """Let the requests that are under way finish, and start no other, not even a retry."""
        self._is_stopped = True

    def __call__(self, question: Question) -> Reply | None:
        """Return None after a failure that may pass. Raise if going on would be of no use."""
        level = self._level
        result = self._request(question, level)
        if isinstance(result, Reply):
            self._failures, self._has_answered = 0, True
            return result
        with self._lock:
            if result.is_rejection:
                self._find_parameters()
                if self._level == level:
                    return REFUSED
            elif result.may_pass:
                self._count_failure()
                return None
            else:
                raise self._error(result)
        return self(question)

    def _find_parameters(self) -> None:
        """Go on with the best parameters under which the control question is answered."""
        for level in range(self._level, len(_PARAMETERS)):
            result = self._request(CONTROL, level)
            if isinstance(result, Reply):
                self._level = level
                return
            if not result.is_rejection:
                break
        assert isinstance(result, _Fault)
        raise self._error(result)

    def _count_failure(self) -> None:
        self._failures += 1
        if self._failures >= _FAILURES_BEFORE_A_CHECK or not self._has_answered:
            self._find_parameters()
            self._failures = 0

    def _set_headers(self, request: Any) -> None:
        """Replace the client's headers, some of which it takes from the environment."""
        if self._is_stopped:
            raise InterruptedError("The judge was stopped.")
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": self._client.user_agent,
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.read())),
            }
        )
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _request(self, question: Question, level: int) -> Reply | _Fault:
        """The client's errors are returned as text, so that no traceback shows an echoed key."""
        try:
            completion = self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "user", "content": prompt(question)}],
                **_PARAMETERS[level],
            )
            # The client takes any JSON for a completion, and returns other replies as text.
            choice = completion.to_dict(warnings=False)["choices"][0]
            if was_cut_while_thinking(choice):
                return _Fault(200, "the model ran out of tokens before it answered", True)
            return of_choice(choice)
        except self._openai.APIStatusError as error:
            message = error.body.get("message") if isinstance(error.body, dict) else None
            status = error.status_code
            return _Fault(status, str(message or error.body or ""), status in _REJECTIONS)
        except self._openai.APIConnectionError as error:
            return _Fault(None, str(error.__cause__ or "") or error.message)
        except (ValueError, LookupError, TypeError, AttributeError):
            return _Fault(200, "its reply is no chat completion")

    def _error(self, fault: _Fault) -> Exception:
        judge, status = f"The judge at {origin(self._url)}", fault.status
        said = printable(without_key(fault.message, self._key)[:_LONGEST_MESSAGE])
        if status is None:
            return ConnectionError(
                f"{judge} does not answer ({said}). Check that the server runs and that the URL "
                "is right. No proxy is used."
            )
        if status in (401, 403):
            return ValueError(f"{judge} refused access (HTTP {status}). {advice_on_key(self._url)}")
        if 300 <= status < 400:
            advice = with_options(
                "Rows go only to the URL that you give, so give `judge=` the final one."
            )
            return ValueError(f"{judge} redirects to another address (HTTP {status}). " + advice)
        failure = f"{judge} failed with the model {self._model!r} (HTTP {status}: {said}). "
        if fault.may_pass and status != 200:
            return ConnectionError(failure + "Check the server and your quota, and run it again.")
        advice = with_options("Check `judge_model=`, and the URL, which usually ends in /v1.")
        return ValueError(failure + advice)
