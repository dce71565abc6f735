export { type AgentResponse, type Message, message, replyTo, response, Sent } from "../steps/messages.ts";
