CREATE TABLE `approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`root_id` text NOT NULL,
	`agent_name` text NOT NULL,
	`tool_name` text NOT NULL,
	`input` text NOT NULL,
	`state` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `approvals_by_run` ON `approvals` (`root_id`);--> statement-breakpoint
CREATE TABLE `auth_sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`user_id` text NOT NULL,
	`token` text NOT NULL,
	`expires_at` integer NOT NULL,
	`ip_address` text,
	`user_agent` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `auth_sessions_by_token` ON `auth_sessions` (`token`);--> statement-breakpoint
CREATE TABLE `auth_users` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`name` text NOT NULL,
	`email` text NOT NULL,
	`email_verified` integer NOT NULL,
	`image` text,
	`workspace_id` text NOT NULL,
	`account_id` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `auth_verifications` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`identifier` text NOT NULL,
	`value` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `auth_verifications_by_identifier` ON `auth_verifications` (`identifier`);--> statement-breakpoint
CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`hash` text NOT NULL,
	`workspace_id` text NOT NULL,
	`account_id` text NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`expires_at` integer,
	`used_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `credentials_by_hash` ON `credentials` (`hash`);--> statement-breakpoint
CREATE TABLE `uploads` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`workspace_id` text NOT NULL,
	`person_id` text NOT NULL,
	`blob_id` text NOT NULL,
	`size_bytes` integer NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `uploads_by_time` ON `uploads` (`kind`,`created_at`);--> statement-breakpoint
CREATE TABLE `blob_chunks` (
	`blob_id` text NOT NULL,
	`position` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`bytes` blob NOT NULL,
	`is_last` integer NOT NULL,
	PRIMARY KEY(`blob_id`, `position`)
);
--> statement-breakpoint
CREATE TABLE `files` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`session_id` text NOT NULL,
	`origin` text NOT NULL,
	`person_id` text,
	`name` text NOT NULL,
	`message_key` text,
	`ref` text,
	`blob_id` text,
	`facts` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `files_by_session` ON `files` (`session_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `files_by_message` ON `files` (`message_key`);--> statement-breakpoint
CREATE TABLE `inbox` (
	`key` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`platform` text NOT NULL,
	`conversation` text NOT NULL,
	`task` text,
	`owner` text,
	`steers_run_id` text,
	`received_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `inbox_by_owner` ON `inbox` (`owner`,`conversation`);--> statement-breakpoint
CREATE INDEX `inbox_by_run` ON `inbox` (`steers_run_id`) WHERE "steers_run_id" is not null;--> statement-breakpoint
CREATE INDEX `inbox_by_time` ON `inbox` (`received_at`);--> statement-breakpoint
CREATE TABLE `offers` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`person_id` text NOT NULL,
	`agent_id` text NOT NULL,
	`run_id` text,
	`message` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`conversation` text NOT NULL,
	`title` text NOT NULL,
	`asker_user` text NOT NULL,
	`agent_id` text,
	`kind` text,
	`model` text,
	`presence` text NOT NULL,
	`reads_from` integer NOT NULL,
	`summary` text,
	`created_at` integer NOT NULL,
	`active_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sessions_by_conversation` ON `sessions` (`conversation`,`created_at`);--> statement-breakpoint
CREATE INDEX `sessions_by_time` ON `sessions` (`workspace_id`,`active_at`,`title`);--> statement-breakpoint
CREATE TABLE `knowledge_documents` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`folder_id` text NOT NULL,
	`name` text NOT NULL,
	`folded_name` text NOT NULL,
	`digest` text NOT NULL,
	`size_bytes` integer NOT NULL,
	`passages` integer NOT NULL,
	`added_at` integer NOT NULL,
	`bytes` blob NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `knowledge_documents_by_name` ON `knowledge_documents` (`folder_id`,`folded_name`);--> statement-breakpoint
CREATE INDEX `knowledge_documents_by_time` ON `knowledge_documents` (`folder_id`,`added_at`);--> statement-breakpoint
CREATE TABLE `knowledge_folders` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	`description` text NOT NULL,
	`audience` text NOT NULL,
	`documents` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `knowledge_folders_by_workspace` ON `knowledge_folders` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `knowledge_passages` (
	`document_id` text NOT NULL,
	`position` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`folder_id` text NOT NULL,
	`serial` integer NOT NULL,
	`place` text NOT NULL,
	`text` text NOT NULL,
	`terms` text NOT NULL,
	PRIMARY KEY(`document_id`, `position`)
);
--> statement-breakpoint
CREATE INDEX `knowledge_passages_by_serial` ON `knowledge_passages` (`serial`,`folder_id`);--> statement-breakpoint
CREATE TABLE `knowledge_sources` (
	`run_id` text NOT NULL,
	`key` text NOT NULL,
	`workspace_id` text NOT NULL,
	`folder` text NOT NULL,
	`document` text NOT NULL,
	`place` text NOT NULL,
	PRIMARY KEY(`run_id`, `key`)
);
--> statement-breakpoint
CREATE TABLE `memory_notes` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`agent_id` text NOT NULL,
	`place` text NOT NULL,
	`author_id` text NOT NULL,
	`author_name` text NOT NULL,
	`text` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `memory_notes_by_place` ON `memory_notes` (`place`,`agent_id`);--> statement-breakpoint
CREATE INDEX `memory_notes_by_author` ON `memory_notes` (`author_id`);--> statement-breakpoint
CREATE TABLE `oauth_access_tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`client_id` text NOT NULL,
	`user_id` text,
	`reference_id` text,
	`resources` text,
	`requested_user_info_claims` text,
	`scopes` text NOT NULL,
	`created_at` integer NOT NULL,
	`token` text NOT NULL,
	`session_id` text,
	`authorization_code_id` text,
	`expires_at` integer NOT NULL,
	`revoked` integer,
	`confirmation` text,
	`refresh_id` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_access_tokens_by_token` ON `oauth_access_tokens` (`token`);--> statement-breakpoint
CREATE TABLE `oauth_client_assertions` (
	`id` text PRIMARY KEY NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `oauth_clients` (
	`id` text PRIMARY KEY NOT NULL,
	`client_id` text NOT NULL,
	`client_secret` text,
	`client_discovery_id` text,
	`disabled` integer,
	`skip_consent` integer,
	`enable_end_session` integer,
	`subject_type` text,
	`scopes` text,
	`client_credentials_scopes` text,
	`user_id` text,
	`created_at` integer,
	`updated_at` integer,
	`name` text,
	`uri` text,
	`icon` text,
	`contacts` text,
	`tos` text,
	`policy` text,
	`software_id` text,
	`software_version` text,
	`software_statement` text,
	`redirect_uris` text NOT NULL,
	`post_logout_redirect_uris` text,
	`backchannel_logout_uri` text,
	`backchannel_logout_session_required` integer,
	`token_endpoint_auth_method` text,
	`application_type` text,
	`jwks` text,
	`jwks_uri` text,
	`grant_types` text,
	`response_types` text,
	`require_pkce` integer,
	`dpop_bound_access_tokens` integer,
	`reference_id` text,
	`metadata` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_clients_by_client` ON `oauth_clients` (`client_id`);--> statement-breakpoint
CREATE TABLE `oauth_consents` (
	`id` text PRIMARY KEY NOT NULL,
	`client_id` text NOT NULL,
	`user_id` text,
	`reference_id` text,
	`resources` text,
	`requested_user_info_claims` text,
	`scopes` text NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer
);
--> statement-breakpoint
CREATE INDEX `oauth_consents_by_client` ON `oauth_consents` (`client_id`,`user_id`);--> statement-breakpoint
CREATE TABLE `oauth_refresh_tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`client_id` text NOT NULL,
	`user_id` text,
	`reference_id` text,
	`resources` text,
	`requested_user_info_claims` text,
	`scopes` text NOT NULL,
	`created_at` integer NOT NULL,
	`token` text NOT NULL,
	`session_id` text,
	`authorization_code_id` text,
	`expires_at` integer NOT NULL,
	`revoked` integer,
	`confirmation` text,
	`rotated_at` integer,
	`rotation_replay_response` text,
	`rotation_replay_expires_at` integer,
	`auth_time` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_refresh_tokens_by_token` ON `oauth_refresh_tokens` (`token`);--> statement-breakpoint
CREATE INDEX `oauth_refresh_tokens_by_expiry` ON `oauth_refresh_tokens` (`expires_at`);--> statement-breakpoint
CREATE INDEX `oauth_refresh_tokens_by_user` ON `oauth_refresh_tokens` (`user_id`,`client_id`);--> statement-breakpoint
CREATE TABLE `oauth_resources` (
	`id` text PRIMARY KEY NOT NULL,
	`identifier` text NOT NULL,
	`name` text NOT NULL,
	`access_token_ttl` integer,
	`refresh_token_ttl` integer,
	`signing_algorithm` text,
	`signing_key_id` text,
	`allowed_scopes` text,
	`custom_claims` text,
	`dpop_bound_access_tokens_required` integer,
	`disabled` integer,
	`created_at` integer,
	`updated_at` integer,
	`policy_version` integer,
	`metadata` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `oauth_resources_by_identifier` ON `oauth_resources` (`identifier`);--> statement-breakpoint
CREATE TABLE `agents` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`definition` text NOT NULL,
	`version` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`updated_by` text NOT NULL,
	`updated_by_ai` integer NOT NULL,
	`archived_at` integer
);
--> statement-breakpoint
CREATE INDEX `agents_by_workspace` ON `agents` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `skill_documents` (
	`workspace_id` text NOT NULL,
	`skill_id` text NOT NULL,
	`digest` text NOT NULL,
	`bytes` blob NOT NULL,
	PRIMARY KEY(`skill_id`, `digest`)
);
--> statement-breakpoint
CREATE TABLE `skill_versions` (
	`workspace_id` text NOT NULL,
	`skill_id` text NOT NULL,
	`version` integer NOT NULL,
	`content` text NOT NULL,
	`saved_at` integer NOT NULL,
	`saved_by` text NOT NULL,
	PRIMARY KEY(`skill_id`, `version`)
);
--> statement-breakpoint
CREATE TABLE `skills` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	`description` text NOT NULL,
	`category` text NOT NULL,
	`version` integer NOT NULL,
	`digest` text NOT NULL,
	`audience` text NOT NULL,
	`active` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `skills_by_name` ON `skills` (`workspace_id`,`name`);--> statement-breakpoint
CREATE TABLE `holds` (
	`name` text PRIMARY KEY NOT NULL,
	`owner` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `ledger` (
	`root_id` text NOT NULL,
	`position` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`run_id` text NOT NULL,
	`model` text NOT NULL,
	`month` text NOT NULL,
	`state` text NOT NULL,
	`micros` integer NOT NULL,
	`usage` text,
	PRIMARY KEY(`root_id`, `position`)
);
--> statement-breakpoint
CREATE TABLE `monthly_spend` (
	`workspace_id` text NOT NULL,
	`month` text NOT NULL,
	`person_id` text NOT NULL,
	`spent_micros` integer NOT NULL,
	`reserved_micros` integer NOT NULL,
	PRIMARY KEY(`workspace_id`, `month`, `person_id`)
);
--> statement-breakpoint
CREATE TABLE `posts` (
	`run_id` text NOT NULL,
	`slot` text NOT NULL,
	`workspace_id` text NOT NULL,
	`message_id` text,
	`is_stream` integer NOT NULL,
	`shows` text,
	`length` integer,
	`intended_at` integer NOT NULL,
	PRIMARY KEY(`run_id`, `slot`)
);
--> statement-breakpoint
CREATE TABLE `processes` (
	`id` text PRIMARY KEY NOT NULL,
	`seen_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `prompts` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`prompt` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `run_events` (
	`run_id` text NOT NULL,
	`position` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`events` text NOT NULL,
	PRIMARY KEY(`run_id`, `position`)
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`session_id` text NOT NULL,
	`root_id` text NOT NULL,
	`parent_id` text,
	`parent_call_id` text,
	`kind` text NOT NULL,
	`status` text NOT NULL,
	`person_id` text NOT NULL,
	`person_name` text NOT NULL,
	`platform` text NOT NULL,
	`message` text NOT NULL,
	`options` text NOT NULL,
	`is_shared` integer NOT NULL,
	`automation_id` text,
	`agent_id` text,
	`agent_name` text,
	`model` text,
	`tier` integer,
	`setup` text,
	`limit_micros` integer NOT NULL,
	`cost_micros` integer NOT NULL,
	`unknown_micros` integer NOT NULL,
	`worked_ms` integer NOT NULL,
	`result` text,
	`error` text,
	`wakes` integer NOT NULL,
	`wake_at` integer,
	`pinned_to` text,
	`owner` text,
	`epoch` integer NOT NULL,
	`cancel` text,
	`created_at` integer NOT NULL,
	`ended_at` integer
);
--> statement-breakpoint
CREATE INDEX `runs_by_session` ON `runs` (`session_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `runs_by_time` ON `runs` (`workspace_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `runs_by_person` ON `runs` (`person_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `runs_by_parent` ON `runs` (`parent_id`) WHERE "parent_id" is not null;--> statement-breakpoint
CREATE INDEX `runs_due` ON `runs` (`wakes`);--> statement-breakpoint
CREATE INDEX `runs_by_wake_time` ON `runs` (`wake_at`) WHERE "wake_at" is not null;--> statement-breakpoint
CREATE INDEX `runs_by_pin` ON `runs` (`pinned_to`) WHERE "pinned_to" is not null;--> statement-breakpoint
CREATE INDEX `runs_by_automation` ON `runs` (`automation_id`,`created_at`) WHERE "automation_id" is not null;--> statement-breakpoint
CREATE INDEX `runs_shared` ON `runs` (`is_shared`,`created_at`);--> statement-breakpoint
CREATE TABLE `tool_calls` (
	`run_id` text NOT NULL,
	`call_id` text NOT NULL,
	`workspace_id` text NOT NULL,
	`state` text NOT NULL,
	`result` text,
	`waits_until` integer,
	PRIMARY KEY(`run_id`, `call_id`)
);
--> statement-breakpoint
CREATE TABLE `transcript` (
	`run_id` text NOT NULL,
	`position` integer NOT NULL,
	`workspace_id` text NOT NULL,
	`entry` text NOT NULL,
	`starts_segment` integer NOT NULL,
	`tokens` integer,
	PRIMARY KEY(`run_id`, `position`)
);
--> statement-breakpoint
CREATE TABLE `automations` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`kind` text NOT NULL,
	`agent_id` text,
	`definition` text NOT NULL,
	`chosen_at` text,
	`owner_id` text NOT NULL,
	`owner_name` text NOT NULL,
	`sealed_secret` text,
	`paused_because` text,
	`failures_in_a_row` integer NOT NULL,
	`next_at` integer,
	`time_zone` text NOT NULL,
	`version` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`deleted_at` integer
);
--> statement-breakpoint
CREATE INDEX `automations_by_workspace` ON `automations` (`workspace_id`);--> statement-breakpoint
CREATE INDEX `automations_due` ON `automations` (`next_at`,`workspace_id`,`time_zone`);--> statement-breakpoint
CREATE TABLE `firings` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`automation_id` text NOT NULL,
	`at` integer NOT NULL,
	`state` text NOT NULL,
	`run_id` text,
	`reason` text
);
--> statement-breakpoint
CREATE INDEX `firings_by_automation` ON `firings` (`automation_id`,`at`);--> statement-breakpoint
CREATE TABLE `tool_accounts` (
	`workspace_id` text NOT NULL,
	`source_id` text NOT NULL,
	`person_id` text NOT NULL,
	`sealed` text NOT NULL,
	PRIMARY KEY(`source_id`, `person_id`)
);
--> statement-breakpoint
CREATE TABLE `tool_listings` (
	`workspace_id` text NOT NULL,
	`source_id` text NOT NULL,
	`person_id` text NOT NULL,
	`tools` text NOT NULL,
	`problem` text,
	`checked_at` integer NOT NULL,
	PRIMARY KEY(`source_id`, `person_id`)
);
--> statement-breakpoint
CREATE TABLE `tool_sign_ins` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`source_id` text NOT NULL,
	`person_id` text NOT NULL,
	`person_name` text NOT NULL,
	`sealed` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tool_sources` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`name` text NOT NULL,
	`definition` text NOT NULL,
	`sealed` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tool_sources_by_workspace` ON `tool_sources` (`workspace_id`);--> statement-breakpoint
CREATE TABLE `voice_calls` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`person_id` text NOT NULL,
	`kind` text NOT NULL,
	`address` text NOT NULL,
	`agent_id` text,
	`voice` text,
	`handover` text,
	`ticket` text,
	`owner` text,
	`created_at` integer NOT NULL,
	`ended_at` integer
);
--> statement-breakpoint
CREATE INDEX `voice_calls_by_person` ON `voice_calls` (`person_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `voice_calls_by_end` ON `voice_calls` (`workspace_id`,`ended_at`);--> statement-breakpoint
CREATE TABLE `voice_charges` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`person_id` text NOT NULL,
	`model` text NOT NULL,
	`state` text NOT NULL,
	`micros` integer NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `voice_charges_by_time` ON `voice_charges` (`workspace_id`,`created_at`);--> statement-breakpoint
CREATE TABLE `activity` (
	`id` text PRIMARY KEY NOT NULL,
	`workspace_id` text NOT NULL,
	`at` integer NOT NULL,
	`actor_id` text NOT NULL,
	`actor_name` text NOT NULL,
	`by_ai` integer NOT NULL,
	`summary` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `activity_by_time` ON `activity` (`workspace_id`,`at`);--> statement-breakpoint
CREATE TABLE `adapter_state` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `installations` (
	`platform` text NOT NULL,
	`external_id` text NOT NULL,
	`workspace_id` text NOT NULL,
	PRIMARY KEY(`platform`, `external_id`)
);
--> statement-breakpoint
CREATE TABLE `link_codes` (
	`workspace_id` text NOT NULL,
	`person_id` text NOT NULL,
	`code_fingerprint` text NOT NULL,
	`claimed_by` text,
	`expires_at` integer NOT NULL,
	PRIMARY KEY(`workspace_id`, `person_id`)
);
--> statement-breakpoint
CREATE TABLE `people` (
	`workspace_id` text NOT NULL,
	`id` text NOT NULL,
	`person_id` text NOT NULL,
	`name` text NOT NULL,
	`standing` text NOT NULL,
	`role` text,
	`monthly_limit_usd` real,
	`address` text NOT NULL,
	`checked_at` integer NOT NULL,
	PRIMARY KEY(`workspace_id`, `id`)
);
--> statement-breakpoint
CREATE INDEX `people_by_person` ON `people` (`workspace_id`,`person_id`);--> statement-breakpoint
CREATE TABLE `provider_keys` (
	`workspace_id` text NOT NULL,
	`provider` text NOT NULL,
	`sealed` text NOT NULL,
	PRIMARY KEY(`workspace_id`, `provider`)
);
--> statement-breakpoint
CREATE TABLE `workspaces` (
	`id` text PRIMARY KEY NOT NULL,
	`version` integer NOT NULL,
	`settings` text NOT NULL
);
