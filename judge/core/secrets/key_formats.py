"""Keys that can be told by their form: a name, a pattern, and words of the issuer's hosts and tools."""

KEYS: tuple[tuple[str, str, tuple[str, ...]], ...] = (
    ("an AWS access key", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b", ("amazonaws", "aws")),
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}", ("github", "githubusercontent")),
    ("a GitLab token", r"glpat-[\w-]{20,}", ("gitlab",)),
    ("a Slack token", r"xox[abeprs]-[A-Za-z0-9-]{15,}", ("slack",)),
    ("a Stripe key", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", ("stripe",)),
    ("an Anthropic key", r"sk-ant-[\w-]{20,}", ("anthropic",)),
    ("an API key", r"sk-(?=[\w-]{0,30}?[A-Za-z0-9]{16})[\w-]{20,}", ()),
    ("a Google credential", r"AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}", ("googleapis", "google")),
    ("a SendGrid key", r"SG\.[\w-]{16,32}\.[\w-]{16,}", ("sendgrid",)),
    ("an npm token", r"npm_[A-Za-z0-9]{36}", ("npmjs", "npm")),
    ("a PyPI token", r"pypi-AgE[\w-]{30,}", ("pypi",)),
    ("a Hugging Face token", r"hf_[A-Za-z0-9]{30,}", ("huggingface",)),
    ("an Alibaba Cloud key", r"LTAI[A-Za-z0-9]{12,20}\b", ("aliyuncs", "aliyun")),
    (
        "a service's key",
        r"(?:sb_secret_|sbp_|gsk_|do[opr]_v1_|lin_api_|xai-|pplx-|r8_|ntn_|shp(?:at|ss|ca)_|sq0[a-z]{3}-|nvapi-|tvly-"
        r"|figd_|glsa_|dckr_pat_|hv[sb]\.|sntry[su]_|pcsk_|ATATT3|xapp-|phx_|lsv2_|pscale_[a-z]{2,5}_|dp\.[ps]t\.|nfp_"
        r"|tskey-|CFPAT-|PMAK-|AGE-SECRET-KEY-|dapi(?=[0-9a-f]{32})"
        # Most other vendors put one of these words in the prefix.
        r"|[a-z0-9]{2,10}_(?:secret|pat|sk|api|token)_)(?=[\w-]{0,24}?[A-Za-z0-9]{16})[\w-]{24,}",
        (),
    ),
    ("a signed token", r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}", ()),
)
