"""The modules through which code can ask a language model for an answer."""

MODEL_CLIENTS = """ai21 anthropic azure.ai.inference claude_agent_sdk cohere dspy fireworks google.genai
    google.generativeai groq huggingface_hub.inference instructor langchain langchain_core litellm llama_cpp llama_index
    llm mistralai ollama openai pydantic_ai replicate together vertexai vllm xai_sdk""".split()
