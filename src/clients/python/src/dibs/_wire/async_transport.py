from typing import Any

from .transport import CONNECT_TIMEOUT, LONGEST_IDLE, Transport


class AsyncTransport:
    """Makes one try at a call with httpx. The blocking transport says where it goes and what its reply means."""

    def __init__(self, blocking: Transport) -> None:
        try:
            import httpx
        except ImportError as missing:
            raise ImportError("AsyncDibs needs httpx: install dibs-client[async]") from missing
        self._blocking = blocking
        self._httpx = httpx
        self._client = httpx.AsyncClient(
            headers=blocking.headers,
            # With no context the URL is plain HTTP, so there is nothing to verify.
            verify=blocking.tls or False,
            # Calls that wait for a job must not make other calls wait for a connection.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=LONGEST_IDLE),
            # Like the blocking client, it goes straight to Dibs, whatever proxy the environment names.
            trust_env=False,
        )

    async def send(self, name: str, body: bytes, timeout: float, traceparent: str | None) -> dict[str, Any]:
        blocking, httpx = self._blocking, self._httpx
        try:
            response = await self._client.post(
                blocking.origin + blocking.path_of(name),
                content=body,
                headers={"traceparent": traceparent} if traceparent else None,
                timeout=httpx.Timeout(timeout, connect=CONNECT_TIMEOUT),
            )
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise blocking.unreachable(error) from error
        except httpx.RequestError as error:
            raise blocking.unanswered(error) from error
        return blocking.read(name, response.status_code, response.headers.get("Retry-After", "0"), response.content)

    async def aclose(self) -> None:
        await self._client.aclose()
